"""Errors that a user can act on. Each message names the cause and the cure."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher, get_close_matches
from operator import ne

Location = tuple[str | int, ...]

# A URL may be pasted under any key, and then be quoted as a table's name or a duration.
_PASSWORD = re.compile(
    r"(://[^\s:/@]*:)(?!password@)\S+(?=@)|(password\s*=\s*)(?:'(?:\\.|[^'])*'|[^\s&]*[^\s&\"])"
)


class TransformdError(Exception):
    """Something failed, though the request was sound. Exit status 1."""


class Invalid(TransformdError):
    """A bad call, config or search body. Exit status 2."""

    def __init__(self, reason: str, *location: str | int) -> None:
        super().__init__(reason)
        self.reason = reason
        self.location: Location = location
        self.origin = ""  # "file:line", once known

    def __str__(self) -> str:
        path = ".".join(map(str, self.location))
        message = ": ".join(part for part in (self.origin, path, self.reason) if part)
        return _PASSWORD.sub(r"\1\2***", message)


class Refused(Invalid):
    """A config is sound, but applying it would lose history. Exit status 1."""


class Forbidden(Invalid):
    """The role may not read a table."""


class NotFound(Invalid):
    """No transform has that id."""


def not_found(transform_id: str, known: Iterable[str], other_cure: str = "") -> NotFound:
    cure = suggest(transform_id, known) or f'; start it with "transformd run"{other_cure}'
    return NotFound(f'there is no transform "{transform_id[:80]}"{cure}')


@contextmanager
def at(*location: str | int) -> Iterator[None]:
    """Say where in the config or request any `Invalid` from this block belongs."""
    try:
        yield
    except Invalid as error:
        error.location = (*location, *error.location)
        raise


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word, if a known one is near it."""
    by_lowercase = {choice.lower(): choice for choice in known}
    word = word[:200].lower()
    for close in get_close_matches(word, by_lowercase, n=5):
        if _is_slip(word, close):
            return f'; did you mean "{by_lowercase[close]}"?'
    return ""


def suggest(word: str, known: Iterable[str]) -> str:
    """`did_you_mean`, or else the choices."""
    choices = sorted({choice.lower(): choice for choice in known}.values())
    if (near := did_you_mean(word, choices)) or not choices:
        return near
    return f"; choose from {', '.join(choices[:40])}{', ...' if len(choices) > 40 else ''}"


def _is_slip(word: str, choice: str) -> bool:
    """Whether it is the choice mistyped, cut short or added to, and not just a word that looks like it."""
    shorter, longer = sorted((word, choice), key=len)
    is_one_wrong = len(word) == len(choice) and sum(map(ne, word, choice)) == 1
    is_shuffled = sorted(word) == sorted(choice)
    is_alike = SequenceMatcher(None, word, choice).ratio() >= 0.8
    return shorter in longer or is_one_wrong or is_shuffled or is_alike
