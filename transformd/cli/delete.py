from typing import Annotated

import typer

from transformd.cli.shared.arguments import DatabaseUrl, TransformId, connected
from transformd.cli.shared.terminal import say, warn


def command(
    transform_id: TransformId,
    drop_dest: Annotated[
        bool, typer.Option("--drop-dest", help="Drop the destination table too.")
    ] = False,
    force: Annotated[
        bool,
        typer.Option("--force", help="If the source is out of reach, leave the triggers there."),
    ] = False,
    database: DatabaseUrl = "",
) -> None:
    """Remove a transform's triggers and state. Its table stays unless asked."""
    from transformd.engine.commands import operations

    with connected(database) as databases:
        warnings = operations.delete(databases, transform_id, drop_dest=drop_dest, force=force)
    if drop_dest:
        rest = "with its table; remove its file too, or the next run starts it anew"
    else:
        rest = (
            "but its table stays, with any history whose raw rows were purged; remove its file too, "
            "or to start anew without that history, rename the table"
        )
    say(f"{transform_id}: deleted, {rest}")
    for warning in warnings:
        warn(f"{transform_id}: {warning}")
