"""Text from Kibana's console: requests one after another, whose JSON has comments and raw strings."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from transformd.config import documents
from transformd.config.documents import Document

_STRING_OR_COMMENT = re.compile(
    rb'"""(?P<raw>.*?)"""|(?P<plain>"(?:\\.|[^"\\\n])*")|/\*.*?\*/|(?<!:)//[^\n]*', re.DOTALL
)
_REQUEST_LINE = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*(?:GET|PUT|POST|DELETE) +([^\s{]+)", re.M)
_OF_A_TRANSFORM = re.compile(
    rb"/?(?:_plugins/|_opendistro/|_xpack/)?(?:_transform|_data_frame/transforms|_?rollup/jobs?)"
    rb"(?:/(?:_preview|_all|\*|([\w.-]+)))?/?(?:\?.*)?"
)


def bodies(path: Path) -> Iterator[tuple[str, Document]]:
    """Those that may hold transforms or rollup jobs, each with the id in its request, or else the file's name."""
    content = documents.read_bytes(path)
    if path.suffix.lower() not in (".yaml", ".yml"):
        content = _STRING_OR_COMMENT.sub(_as_json, content)
    for request, following in pairwise([None, *_REQUEST_LINE.finditer(content), None]):
        if target := _OF_A_TRANSFORM.fullmatch(request[1] if request else b"_transform"):
            start, end = request.end() if request else 0, following.start() if following else None
            body = b"\n" * content.count(b"\n", 0, start) + content[start:end]
            name = target[1].decode() if target[1] else path.stem
            yield from ((name, document) for document in documents.parse(path, body))


def _as_json(found: re.Match[bytes]) -> bytes:
    """On as many lines, so that errors name the right one."""
    text = found["plain"] or b""
    if found["raw"] is not None:
        text = json.dumps(found["raw"].decode(errors="surrogateescape")).encode()
    return text + b"\n" * found[0].count(b"\n")
