from typing import Annotated

import typer

from transformd.cli.shared.arguments import DatabaseUrl, TransformId, opened, time_of
from transformd.cli.shared.terminal import build_progress, in_words, say, warn, work_done
from transformd.errors import Invalid


def command(
    transform_id: TransformId,
    start: Annotated[
        str | None,
        typer.Option("--from", metavar="T", help="The first time, such as 2026-03-01 or now-7d."),
    ] = None,
    end: Annotated[
        str | None, typer.Option("--to", metavar="T", help="The end, which is not included.")
    ] = None,
    force: Annotated[
        bool,
        typer.Option(
            "--force", help="Sealed and held buckets too. Those whose rows were purged are lost."
        ),
    ] = False,
    database: DatabaseUrl = "",
) -> None:
    """Aggregate whole buckets again from the source."""
    from transformd.engine.commands import operations
    from transformd.time.instants import FOREVER, NO_TIME
    from transformd.time.ranges import TIMELESS, Ranges

    with opened(database, transform_id) as transform, build_progress(transform_id) as watcher:
        times = Ranges.between(
            NO_TIME if start is None else time_of(transform, "--from", start),
            FOREVER if end is None else time_of(transform, "--to", end),
        )
        if start is not None or end is not None:
            times -= TIMELESS
        if not times:
            raise Invalid("--from must be earlier than --to, which is not included")
        step, skipped = operations.refresh(transform, times, force=force, watcher=watcher)
    say(f"{transform_id}: refreshed; {work_done(step)}")
    if skipped:
        warn(
            f"{transform_id}: sealed or held buckets were left as they are ({in_words(skipped)}); "
            "add --force if their raw rows are all still there, as it loses the history of any that are gone"
        )
