from typing import Annotated

import typer

from transformd.cli.shared.arguments import DatabaseUrl, TransformId, connected
from transformd.cli.shared.terminal import say


def command(
    transform_id: TransformId,
    drop_dest: Annotated[
        bool, typer.Option("--drop-dest", help="Drop the destination table too.")
    ] = False,
    database: DatabaseUrl = "",
) -> None:
    """Remove a transform's triggers and state. Its table stays unless asked."""
    from transformd.engine import operations

    with connected(database) as databases:
        operations.delete(databases, transform_id, drop_dest=drop_dest)
    table = ", with its table" if drop_dest else ", but its table stays"
    say(f"{transform_id}: deleted{table}; remove its file too, or the next run starts it anew")
