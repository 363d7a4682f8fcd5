"""YAML and JSON as plain data, with the line of every key.

No message quotes a line of the file, since the line may hold a password.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from transformd.errors import Invalid, Location
from transformd.validation_errors import as_written

MOST_BYTES = 256 * 1024
MOST_DEPTH = 64
# Once aliases are expanded. No file within MOST_BYTES reaches these without aliases.
_MOST_VALUES = MOST_BYTES // 2
_MOST_CHARACTERS = 8 * MOST_BYTES

_TOO_DEEP = f"this is nested over {MOST_DEPTH} levels deep, or holds itself; flatten it"
# Other spellings stay text, since a number would not keep what was written: 02134, +0100, 2024_01.
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,999})")
_FLOAT = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_TEXT_TAGS = ("str", "timestamp", "value", "merge")
_QUOTE_IT = "put the value in quotes"
_INDENT_IT = "line this up with the keys beside it, and put a colon and a space after each key"
# By a part of the parser's own message.
_SYNTAX_FAULTS = {
    r"'\t'": "there is a tab here, which YAML does not allow; use spaces",
    "cannot start any token": f"a value starts with @, % or `; {_QUOTE_IT}",
    "mapping values are not allowed": (
        'there is a ": " where none can be; check the indentation and the colon of the line above, '
        f"or {_QUOTE_IT}"
    ),
    "could not find expected ':'": "a key has no colon and space after it; add them",
    "flow mapping": f'a "{{" is not closed, or a comma is missing; add it, or {_QUOTE_IT}',
    "flow sequence": f'a "[" is not closed, or a comma is missing; add it, or {_QUOTE_IT}',
    "escape": "a backslash in double quotes starts an escape; use single quotes",
    "quoted scalar": "a quote is not closed; close it",
    "alias": f'"*" names no anchor of this document; define it above with "&", or {_QUOTE_IT}',
    "block mapping": f"the indentation or a quote is wrong; {_INDENT_IT}",
    "block collection": f"the indentation of a list is wrong; {_INDENT_IT}",
}
_NO_BREAK = "there is a no-break space here; use plain spaces"
_PASTED = {rb"^```": "this line is a Markdown fence; remove it", rb"(^ *|:)\xc2\xa0": _NO_BREAK}
# Here the parser notices a fault later than where it is.
_NOTICED_LATE = ("simple key", "quoted scalar", "flow mapping", "flow sequence")


@dataclass(frozen=True)
class Document:
    path: Path
    data: Any
    lines: dict[Location, int] = field(repr=False)

    @contextmanager
    def locating_errors(self) -> Iterator[None]:
        """Give any `Invalid` from this block its file and line."""
        try:
            yield
        except Invalid as error:
            if not error.origin:
                self.locate(error)
            raise

    def locate(self, error: Invalid) -> Invalid:
        """Point at the deepest key of its location that was written, in the spelling used."""
        found = error.location = as_written(error.location, self.data)
        while found and found not in self.lines:
            found = found[:-1]
        error.origin = f"{self.path}:{self.lines[found]}" if self.lines else str(self.path)
        return error

    def part(self, step: str | int) -> "Document":
        below = {at[1:]: line for at, line in self.lines.items() if at[:1] == (step,)}
        return Document(self.path, self.data[step], below)


def along(data: Any, location: Location) -> list[Any]:
    """The data, and then each part on the way to a location, as far as those exist."""
    parts = [data]
    with suppress(LookupError, TypeError):
        for step in location:
            parts.append(parts[-1][step])
    return parts


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return read_stream(path, file)
    except OSError as error:
        raise fault(path, None, f"{error.strerror}; check the path and its permissions") from None


def read_stream(path: Path, stream: BinaryIO) -> bytes:
    content = stream.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise fault(path, None, f"this is over {MOST_BYTES // 1024} KiB; split it, or shorten it")
    return content


def parse(path: Path, content: bytes) -> Iterator[Document]:
    """The documents that are not empty, until one is malformed."""
    converter = _Converter(path)
    for node in _nodes(path, content):
        converter.lines = {(): node.start_mark.line + 1}
        if (data := converter.convert(node, ())) is not None:
            yield Document(path, data, converter.lines)


def fault(path: Path, line: int | None, reason: str, *location: str | int) -> Invalid:
    error = Invalid(reason, *location)
    error.origin = f"{path}:{line}" if line else str(path)
    return error


def _nodes(path: Path, content: bytes) -> Iterator[Node]:
    """JSON is YAML too, which is how it comes by line numbers."""
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = MOST_DEPTH
    yaml.composer.warn_double_anchors = False
    try:
        yield from yaml.compose_all(content)
    except ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        reason = "this is not UTF-8 text, or has a control character; save the file as UTF-8"
        raise fault(path, line, reason) from None
    except MaxDepthExceededError as error:
        raise fault(path, error.problem_mark.line + 1, _TOO_DEEP) from None
    except MarkedYAMLError as error:
        found = _paste_fault(path, content) or _json_fault(path, content)
        raise found or _yaml_fault(path, error) from None
    except (AssertionError, ValueError, OverflowError):
        reason = "a %YAML line or a backslash escape is malformed; mend or remove it"
        raise fault(path, None, reason) from None


def _paste_fault(path: Path, content: bytes) -> Invalid | None:
    """What a copy from a web page brings along. The parser would blame something else."""
    for pattern, reason in _PASTED.items():
        if found := re.search(pattern, content, re.MULTILINE):
            return fault(path, content.count(b"\n", 0, found.start()) + 1, reason)
    return None


def _json_fault(path: Path, content: bytes) -> Invalid | None:
    if path.suffix.lower() != ".json":
        return None
    try:
        json.loads(content)
    except json.JSONDecodeError as error:
        cure = "check the commas, quotes and brackets, and remove any comment"
        reason = f"this is not JSON ({error.msg.lower()}, column {error.colno}); {cure}"
        return fault(path, error.lineno, reason)
    except (ValueError, RecursionError):
        pass  # the YAML parser's complaint will serve
    return None


def _yaml_fault(path: Path, error: MarkedYAMLError) -> Invalid:
    said = f"{error.context}: {error.problem}"
    is_late = error.context_mark and any(part in said for part in _NOTICED_LATE)
    mark = error.context_mark if is_late else error.problem_mark
    reason = next(
        (reason for part, reason in _SYNTAX_FAULTS.items() if part in said),
        f"this is not YAML; check the indentation and brackets, or {_QUOTE_IT}",
    )
    return fault(path, mark and mark.line + 1, reason)


@dataclass
class _Converter:
    """Expands aliases and merge keys, within limits that hold for the whole file."""

    path: Path
    lines: dict[Location, int] = field(default_factory=dict)
    _values: int = 0
    _characters: int = 0

    def convert(self, node: Node, location: Location) -> Any:
        self._count(node, len(location))
        if isinstance(node, ScalarNode):
            return self._scalar(node, location)
        if isinstance(node, SequenceNode):
            members = {index: (item, item) for index, item in enumerate(node.value)}
            return list(self._members(members, location).values())
        return self._members(self._pairs(node, location, len(location)), location)

    def _members(self, members: dict[Any, tuple[Node, Node]], location: Location) -> dict[Any, Any]:
        for step, (key, _) in members.items():
            self.lines[*location, step] = key.start_mark.line + 1
        return {step: self.convert(node, (*location, step)) for step, (_, node) in members.items()}

    def _pairs(self, node: Node, location: Location, depth: int) -> dict[str, tuple[Node, Node]]:
        if not isinstance(node, MappingNode):
            raise self._fault(node, '"<<" merges keys; give it the alias of a mapping', location)
        merged: dict[str, tuple[Node, Node]] = {}
        own: dict[str, tuple[Node, Node]] = {}
        for key, value in node.value:
            self._count(key, depth)
            if _tag(key) == "merge":
                for other in value.value if isinstance(value, SequenceNode) else [value]:
                    self._count(other, depth)
                    pairs = self._pairs(other, location, depth + 1)
                    merged |= {name: pair for name, pair in pairs.items() if name not in merged}
            elif (name := self._key(key, value, location)) in own:
                first = own[name][0].start_mark.line + 1
                reason = f'the key "{name}" is given twice, first on line {first}; keep one'
                raise self._fault(key, reason, location)
            else:
                own[name] = key, value
        return merged | own

    def _key(self, key: Node, value: Node, location: Location) -> str:
        """Always text, so that `2024` or `null` can name an aggregation."""
        if not isinstance(key, ScalarNode):
            raise self._fault(key, f"a key must be plain text; {_QUOTE_IT}", location)
        if not key.style and value.value == "" and re.search(r"[:@=]", key.value):
            reason = "put a space after each key's colon, and quotes around a value with a comma"
            raise self._fault(key, f"a key has no value; {reason}", location)
        return self._text(key, location)

    def _scalar(self, node: ScalarNode, location: Location) -> Any:
        text, tag = self._text(node, location), _tag(node)
        if tag in ("int", "float"):
            if _INTEGER.fullmatch(text):
                return int(text)
            return float(text) if _FLOAT.fullmatch(text) else text
        if tag == "bool":
            return {"true": True, "false": False}.get(text.lower(), text)
        return None if tag == "null" else text

    def _text(self, node: ScalarNode, location: Location) -> str:
        text: str = node.value
        if not node.style and "\N{NO-BREAK SPACE}" in text:
            raise self._fault(node, _NO_BREAK, location)
        if not node.style and re.match("[\u2018-\u201f]", text):
            raise self._fault(node, 'these are curly quotes; use straight ones (")', location)
        if "\0" in text:
            raise self._fault(node, "PostgreSQL takes no NUL character; remove it", location)
        try:
            # JSON writes a character past U+FFFF as two escapes, which YAML leaves apart.
            return text.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeError:
            raise self._fault(node, "a \\u escape is half a character; mend it", location) from None

    def _count(self, node: Node, depth: int) -> None:
        self._values += 1
        self._characters += len(node.value) if isinstance(node, ScalarNode) else 0
        if self._values > _MOST_VALUES or self._characters > _MOST_CHARACTERS:
            raise self._fault(node, "the aliases here expand to too much; use fewer", ())
        if depth > MOST_DEPTH:
            raise self._fault(node, _TOO_DEEP, ())
        if _tag(node) not in (*_TEXT_TAGS, "int", "float", "bool", "null", "seq", "map"):
            raise self._fault(node, f'"!" starts a tag, and none is taken; {_QUOTE_IT}', ())

    def _fault(self, node: Node, reason: str, location: Location) -> Invalid:
        return fault(self.path, node.start_mark.line + 1, reason, *location)


def _tag(node: Node) -> str:
    return str(node.tag).removeprefix("tag:yaml.org,2002:")
