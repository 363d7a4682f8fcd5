"""From a script's text to its steps in postfix order, so that nothing later needs recursion."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import TYPE_CHECKING

from transformd.errors import Invalid

if TYPE_CHECKING:
    from lark import Lark

MAX_BYTES = 64 * 1024
MAX_DEPTH = 256

_ESCAPES = {"\\": "\\", "'": "'", '"': '"', "n": "\n", "t": "\t"}


@dataclass(frozen=True)
class ScriptStep:
    """Takes the results of `inputs` earlier steps. `word` is its operator, name or literal."""

    kind: str
    word: str
    inputs: int
    position: int


def located(source: str, position: int, reason: str) -> Invalid:
    line = source.count("\n", 0, position) + 1
    column = position - source.rfind("\n", 0, position)
    place = (
        f"line {line}, column {column}" if "\n" in source.strip() else f"character {position + 1}"
    )
    return Invalid(f"at {place} of the script: {reason}")


@lru_cache(maxsize=64)
def parse(source: str) -> tuple[ScriptStep, ...]:
    from lark import Token, Tree, UnexpectedInput  # slow to import, and most configs have no script

    if len(source.encode(errors="replace")) > MAX_BYTES:
        raise Invalid(f"a script may have {MAX_BYTES // 1024} KiB at most; shorten it")
    try:
        (root,) = _parser().parse(source).children
    except UnexpectedInput as error:
        ended = getattr(getattr(error, "token", None), "type", "") == "$END"
        raise _syntax_error(
            source, len(source.rstrip()) if ended else error.pos_in_stream or 0
        ) from None
    assert isinstance(root, Tree)
    steps, waiting = [], [(root, 1)]
    while waiting:
        node, depth = waiting.pop()
        (token,) = (child for child in node.children if isinstance(child, Token))
        inputs = [child for child in node.children if isinstance(child, Tree)]
        position = token.start_pos or 0
        if depth > MAX_DEPTH:
            reason = f"operations may nest {MAX_DEPTH} deep at most; simplify it, or use brackets to balance it"
            raise located(source, position, reason)
        steps.append(ScriptStep(str(node.data), str(token), len(inputs), position))
        waiting.extend((child, depth + 1) for child in inputs)
    return tuple(reversed(steps))


def unquote(word: str) -> str:
    def unescape(match: re.Match[str]) -> str:
        if match[1] not in _ESCAPES:
            raise Invalid(f"unknown escape {match[0]}; for a backslash, write two")
        return _ESCAPES[match[1]]

    return re.sub(r"\\(.)", unescape, word[1:-1], flags=re.DOTALL)


def _syntax_error(source: str, position: int) -> Invalid:
    rest = source[position:]
    if not rest.strip():
        return located(
            source, position, "it ends too soon; finish the expression and close its brackets"
        )
    if rest[0] in "'\"":
        return located(
            source, position, "unexpected quote; close the text, or put an operator before it"
        )
    cure = (
        "write == to compare"
        if rest[0] == "="
        else "write one expression, with ? : in place of if, and no variables or loops"
    )
    return located(source, position, f'unexpected "{rest.split()[0][:20]}"; {cure}')


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(files(__package__).joinpath("grammar.lark").read_text("utf-8"), parser="lalr")
