from typing import Annotated

import typer

from transformd.cli.shared.arguments import DatabaseUrl, TransformId, opened
from transformd.cli.shared.terminal import build_progress, say, warn, work_done


def command(
    transform_id: TransformId,
    force: Annotated[
        bool,
        typer.Option(
            "--force",
            help="Give up sealed history too, and take a config that was refused for its sake.",
        ),
    ] = False,
    database: DatabaseUrl = "",
) -> None:
    """Build all unsealed buckets again from nothing."""
    from transformd.engine.commands import operations
    from transformd.time.instants import EARLIEST, to_iso

    with opened(database, transform_id) as transform, build_progress(transform_id) as watcher:
        step = operations.reset(transform, force=force, watcher=watcher)
    say(f"{transform_id}: reset; {work_done(step)}")
    sealed = step.record.progress.sealing.sealed_before if step.record else EARLIEST
    if sealed > EARLIEST and not force:
        warn(
            f"{transform_id}: buckets before {to_iso(sealed)} are sealed and were left as they "
            "are; add --force if their raw rows are all still there, as it loses the history of any that are gone"
        )
