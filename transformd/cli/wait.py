from typing import Annotated

import typer

from transformd.cli.shared.arguments import DatabaseUrl, connected
from transformd.cli.shared.terminal import say, warn
from transformd.errors import at


def command(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="The transforms' ids.")],
    timeout: Annotated[
        str, typer.Option(metavar="TIME", help="Give up after this; 0 never does.")
    ] = "5m",
    database: DatabaseUrl = "",
) -> None:
    """Return once all that was committed before is in the destination. It needs no daemon."""
    from transformd.engine.commands.wait import wait
    from transformd.time.durations import parse_duration
    from transformd.time.instants import SECOND

    with at("--timeout"):
        seconds = parse_duration(timeout) / SECOND
    with connected(database) as databases:
        statuses = wait(databases, ids, seconds)
    for one in statuses:
        say(f"{one.id}: up to date")
        for issue in one.issues.values():
            warn(f"{one.id}: {issue.message}")
