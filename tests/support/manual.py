"""The code blocks of the README and the pages under docs/, and a reader who follows them."""

import os
import re
import shlex
import subprocess
from pathlib import Path
from string import Template

from tests.support.commands import ROOT, Result, invoke

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, *, only_opening=False):
    """Each one's language and text. The opening is what comes before the first section."""
    text = page.read_text("utf-8")
    text = text.partition("\n## ")[0] if only_opening else text
    return re.findall(r"^```(\w*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def configs(page):
    """The whole ones, as opposed to excerpts."""
    return [
        text
        for language, text in blocks(page)
        if language == "yaml"
        and all(
            re.search(f"^({key}):", text, re.MULTILINE) for key in ("source", "pivot|latest|select")
        )
    ]


def words(text):
    """Without the spacing and rules by which terminals, pipes and psql differ."""
    lines = (line for line in text.splitlines() if not re.fullmatch(r"[-+]*", line))
    return "\n".join(" ".join(line.replace("|", " ").split()) for line in lines)


def assert_shows(expected, printed):
    """`...` stands for anything."""
    pattern = ".*".join(map(re.escape, words(expected).split("...")))
    assert re.fullmatch(pattern, words(printed), re.DOTALL), printed


class Reader:
    """Does what each block says, in the working directory. An `sh` block is only to be read."""

    def __init__(self, db, monkeypatch):
        self._db, self._monkeypatch, self._rows = db, monkeypatch, ""

    def follow(self, page, *, only_opening=False):
        for language, text in blocks(page, only_opening=only_opening):
            if language != "sh":
                getattr(self, language)(text)

    def sql(self, text):
        cursor = self._db.connection.execute(text)
        rows = [[c.name for c in cursor.description], *cursor] if cursor.description else []
        self._rows = "\n".join(" ".join(str(v) for v in row if v is not None) for row in rows)

    def text(self, text):
        """What the last SQL gave."""
        assert_shows(text, self._rows)

    def yaml(self, text):
        """Saved under its id, or under the name in a first line of comment."""
        name = re.match(r"(?:id:|#) (\w+)", text)[1]
        Path(f"{name}.yaml").write_text(text)

    def python(self, text):
        """Its tests are run. Of an Airflow DAG, the commands are."""
        if "airflow" in text:
            for _, command in re.findall(r'return ("""|")(.*)\1', text):
                self._run(command).ok()
            return
        exec(text, names := {})
        for name in [name for name in names if name.startswith("test_")]:
            names[name]()

    def console(self, text):
        """A command must succeed, unless `echo $?` follows it."""
        pattern = r"^\$ (.*)\n((?:(?!\$ ).*\n)*)(?:\$ echo \$\?\n(\d+)\n)?"
        for command, expected, status in re.findall(pattern, text, re.MULTILINE):
            result = self._run(command)
            assert result.status == int(status or 0), result.out + result.err
            assert_shows(expected, result.out + result.err)

    def _run(self, command):
        program, *arguments = shlex.split(Template(command).safe_substitute(os.environ))
        if program == "export":
            self._monkeypatch.setenv(*arguments[0].split("=", 1))
            return Result(0, "", "")
        if program != "transformd":
            done = subprocess.run(["sh", "-c", command], capture_output=True, text=True)
            return Result(done.returncode, done.stdout, done.stderr)
        if arguments[-2:-1] != [">"]:
            return invoke(*arguments)
        result = invoke(*arguments[:-2])
        Path(arguments[-1]).write_text(result.out)
        return Result(result.status, "", result.err)
