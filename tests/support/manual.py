"""The code blocks of the README and the pages under docs/."""

import re

from tests.support.commands import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page):
    """Each one's language and text."""
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def configs(page):
    """The whole ones, as opposed to excerpts."""
    return [
        text
        for language, text in blocks(page)
        if language == "yaml"
        and all(re.search(f"^({key}):", text, re.MULTILINE) for key in ("source", "pivot|latest"))
    ]
