from typing import Annotated

import typer

from transformd.cli.shared.arguments import DatabaseUrl, connected
from transformd.cli.shared.terminal import say


def command(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The transform's id.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="Its new id.")],
    database: DatabaseUrl = "",
) -> None:
    """Give a transform a new id. It keeps its history, its table and its children."""
    from transformd.engine.commands.rename import rename

    with connected(database) as databases:
        children = rename(databases, old, new)
    theirs = f' and "transform: {new}" in those of {", ".join(children)}' if children else ""
    say(f'{old}: renamed to {new}; write "id: {new}" in its file{theirs}, and reload any daemon')
