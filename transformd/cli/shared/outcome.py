"""The engine's results in words."""

from typing import TYPE_CHECKING

from transformd.cli.shared.terminal import counted

if TYPE_CHECKING:
    from transformd.engine.transform import Step
    from transformd.time.ranges import Ranges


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
