"""Rules of docs/architecture.md that import-linter can't see."""

import re
from collections import Counter
from pathlib import Path

import transformd

PACKAGE = Path(transformd.__file__).parent
SOURCES = {
    path.relative_to(PACKAGE).as_posix(): path.read_text("utf-8") for path in PACKAGE.rglob("*.py")
}


def test_no_two_classes_share_a_name():
    inner = (text for path, text in SOURCES.items() if path != "client.py")
    names = Counter(name for text in inner for name in re.findall(r"^class (\w+)", text, re.M))
    assert names["Transform"] == 1
    assert [name for name, count in names.items() if count > 1] == []


def test_nothing_above_the_feeds_asks_for_the_capture_mode():
    asking = {
        path for path, text in SOURCES.items() if re.search(r"\.(uses_triggers|polls)\b", text)
    }
    assert {path.partition("/")[0] for path in asking} == {"changes", "compiler", "config"}
