"""Printing: tables, colour and progress on a terminal, and plain text in a pipe.

No text is ever read as markup, and control characters are shown as escapes.
"""

import json
import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

import typer

if TYPE_CHECKING:
    from transformd.engine.backfill.workers import Watcher
    from transformd.engine.transform import Step
    from transformd.progress.record import Record
    from transformd.time.ranges import Ranges

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Coloured(NamedTuple):
    """A table's cell in "green", "yellow", "red" or another of the terminal's colours."""

    text: str
    colour: str


def printable(text: str) -> str:
    """On one line, with nothing that a terminal would obey."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(line: str = "", colour: str | None = None, *, to_stderr: bool = False) -> None:
    colours = False if os.environ.get("NO_COLOR") else None
    typer.secho(printable(line), fg=colour, err=to_stderr, color=colours)


def warn(line: str) -> None:
    say(line, "yellow", to_stderr=True)


def complain(line: str) -> None:
    say(line, "red", to_stderr=True)


def print_json(data: object) -> None:
    typer.echo(json.dumps(data, indent=2))


def print_table(
    headings: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    right: Collection[str] = (),
    keys: int | None = None,
) -> None:
    """`right` names the headings to align right. In a pipe, cells are separated by tabs.

    With `keys`, a table too wide for the terminal is cut into several, each with that many of the
    first columns.
    """
    cells = [[_cell(value) for value in row] for row in rows]
    if not sys.stdout.isatty():
        for line in (map(printable, headings), *([cell.text for cell in row] for row in cells)):
            typer.echo("\t".join(line))
        return
    parts = [range(len(headings))] if keys is None else _fitting(headings, cells, keys)
    for index, part in enumerate(parts):
        if index:
            say()
        _draw([headings[n] for n in part], [[row[n] for n in part] for row in cells], right)


def _fitting(
    headings: Sequence[str], cells: list[list[Coloured]], keys: int
) -> list[Sequence[int]]:
    from rich.cells import cell_len
    from rich.console import Console

    room, first = Console().width, list(range(keys))
    widths = [
        2 + max(map(cell_len, [heading, *(row[n].text for row in cells)]))
        for n, heading in enumerate(headings)
    ]
    parts = [first]
    for n in range(keys, len(headings)):
        if parts[-1] != first and sum(widths[m] for m in (*parts[-1], n)) > room:
            parts.append(first)
        parts[-1] = [*parts[-1], n]
    return [*parts]


def _draw(headings: list[str], cells: list[list[Coloured]], right: Collection[str]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings:
        table.add_column(
            Text(printable(heading)),
            justify="right" if heading in right else "left",
            overflow="fold",
        )
    for row in cells:
        table.add_row(*(Text(*cell) for cell in row))
    Console().print(table)


def _cell(value: object) -> Coloured:
    if isinstance(value, Coloured):
        return Coloured(printable(value.text), value.colour)
    return Coloured("" if value is None else printable(str(value)), "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def build_progress(label: str) -> Iterator["Watcher | None"]:
    """A watcher that draws a bar on standard error once a build begins, if that is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task(printable(label), total=None)

    def watch(record: "Record") -> None:
        bar.start()
        if (share := record.share_built) is not None:
            bar.update(task, total=1, completed=share)

    try:
        yield watch
    finally:
        if bar.live.is_started:
            bar.stop()


def work_done(step: "Step") -> str:
    figures = [run.statistics for run in step.runs]
    read = sum(figure.documents_processed + figure.documents_swept for figure in figures)
    written = sum(figure.documents_indexed for figure in figures)
    deleted = sum(figure.documents_deleted for figure in figures)
    return f"read {counted(read, 'row')}, wrote {written:,}, deleted {deleted:,}"


def in_words(buckets: "Ranges") -> str:
    from transformd.time.instants import EARLIEST, LATEST, to_iso

    def part(start: int, end: int) -> str:
        if end <= EARLIEST:
            return "those with no time"
        if start <= EARLIEST:
            return "all of them" if end >= LATEST else f"before {to_iso(end)}"
        return f"from {to_iso(start)}" + ("" if end >= LATEST else f" to {to_iso(end)}")

    return ", ".join(part(start, end) for start, end in buckets)
