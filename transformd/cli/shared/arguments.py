"""Arguments and options that several commands take."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from transformd.errors import at

if TYPE_CHECKING:
    from transformd.engine.transform import Transform
    from transformd.store.connections import Databases


def _chosen_url(context: typer.Context, url: str) -> str:
    """An empty URL leaves everything to libpq, which reads the PG* variables."""
    before_command = context.parent.params["database"] if context.parent else ""
    return url or before_command or os.environ.get("TRANSFORMD_DATABASE_URL", "")


DatabaseUrl = Annotated[
    str,
    typer.Option(
        "--database",
        "-d",
        metavar="URL",
        help="The database. Default: $TRANSFORMD_DATABASE_URL, else the PG* variables.",
        callback=_chosen_url,
        show_default=False,
    ),
]
TransformId = Annotated[str, typer.Argument(metavar="ID", help="The transform's id.")]
ConfigPaths = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="YAML or JSON files, or folders of them.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Timeout = Annotated[str, typer.Option(metavar="TIME", help="Give up after this; 0 never does.")]


def seconds_of(timeout: str) -> float:
    from transformd.time.durations import parse_duration

    with at("--timeout"):
        return parse_duration(timeout) / 1e6


@contextmanager
def connected(url: str) -> Iterator["Databases"]:
    from transformd.store.connections import Databases

    with Databases(url) as databases:
        try:
            yield databases
        finally:
            databases.stopping.set()  # after Ctrl-C, other threads may still be at work


@contextmanager
def opened(url: str, transform_id: str) -> Iterator["Transform"]:
    """A transform that has been run before, with its stored config."""
    from transformd.engine.transform import Transform

    with connected(url) as databases:
        yield Transform.open(databases, transform_id)


def time_of(transform: "Transform", option: str, text: str) -> int:
    """A date that names no zone is in that of the transform's buckets."""
    from transformd.config.models import refuse_vague_date
    from transformd.time.datemath import parse_date
    from transformd.time.zones import zone

    compiled = transform.with_compiled(lambda compiled: compiled)
    bucketing = compiled.plan.bucketing
    with at(option):
        refuse_vague_date(text)
        local = bucketing.rounding.zone if bucketing else zone("UTC")
        return parse_date(text, local, compiled.source.inspected_at)
