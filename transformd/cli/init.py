from pathlib import Path
from typing import Annotated

import typer

from transformd.cli.shared.arguments import DatabaseUrl, connected
from transformd.cli.shared.terminal import warn
from transformd.errors import Invalid

_SECONDS = 5


def command(
    table: Annotated[
        str | None, typer.Argument(metavar="TABLE", help="A table or view, or schema.table.")
    ] = None,
    exported: Annotated[
        Path | None,
        typer.Option(
            "--from-elasticsearch",
            metavar="FILE",
            help="Convert a transform of Elasticsearch or OpenSearch.",
        ),
    ] = None,
    database: DatabaseUrl = "",
) -> None:
    """Print a working, commented config for a table."""
    if table is not None and exported is None:
        text = _for_table(database, table)
    elif exported is not None and table is None:
        text = _converted(exported)
    else:
        raise Invalid('write either "transformd init TABLE" or "--from-elasticsearch FILE"')
    typer.echo(text.encode(), nl=False)  # a config is UTF-8, whatever the locale


def _for_table(url: str, table: str) -> str:
    from transformd.cli.drafting.from_table import draft

    with (
        connected(url) as databases,
        databases.default.transaction(timeout=_SECONDS, pinned=False, commit=False) as session,
    ):
        return draft(session, table)


def _converted(path: Path) -> str:
    from transformd.cli.drafting.elasticsearch.conversion import convert

    conversions = convert(path)
    for conversion in conversions:
        for note in conversion.notes:
            warn(f"{conversion.config['id']}: not carried over: {note}")
    return "---\n".join(conversion.to_yaml() for conversion in conversions)
