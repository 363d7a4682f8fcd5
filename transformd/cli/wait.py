from typing import Annotated

import typer

from transformd.cli.shared.arguments import DatabaseUrl, Timeout, connected, seconds_of
from transformd.cli.shared.terminal import say, warn


def command(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="The transforms' ids.")],
    timeout: Timeout = "5m",
    database: DatabaseUrl = "",
) -> None:
    """Return once all that was committed before is in the destination. It needs no daemon."""
    from transformd.engine.commands.wait import wait

    with connected(database) as databases:
        statuses = wait(databases, ids, seconds_of(timeout))
    for one in statuses:
        say(f"{one.id}: up to date")
        for issue in one.issues.values():
            warn(f"{one.id}: {issue.message}")
