"""The functions of letter_frequencies.yaml."""

from string import ascii_uppercase

import numpy as np


def start(state):
    state["facet"] = np.zeros(26, dtype=int)


def count(state, doc):
    text = "".join(filter(None, doc["message"])).encode().upper()
    every_byte = np.bincount(np.frombuffer(text, np.uint8), minlength=256)
    state["facet"] += every_byte[ord("A") : ord("Z") + 1]


def total(states):
    return dict(zip(ascii_uppercase, np.sum(states, axis=0), strict=True))
