"""`transformd search`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from transformd.cli.shared.arguments import DatabaseUrl, Timeout, connected, seconds_of
from transformd.cli.shared.terminal import print_json, warn
from transformd.errors import Invalid


def command(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]", help="The body, as JSON or YAML. Default: standard input."
        ),
    ] = None,
    table: Annotated[str | None, typer.Option(metavar="NAME", help="Search these rows.")] = None,
    transform: Annotated[
        str | None, typer.Option(metavar="ID", help="Answer from this transform's rollup.")
    ] = None,
    timeout: Timeout = "5m",
    database: DatabaseUrl = "",
) -> None:
    """Answer an Elasticsearch search body with Elasticsearch's response."""
    from transformd.config import documents
    from transformd.search import search_table, search_transform

    if (table is None) == (transform is None):
        raise Invalid("say what to search, with either --table NAME or --transform ID")
    seconds = seconds_of(timeout)
    if file is None or str(file) == "-":
        file = Path("standard input")
        content = documents.read_stream(file, sys.stdin.buffer)
    else:
        content = documents.read_bytes(file)
    found = list(documents.parse(file, content))
    if len(found) != 1:
        raise documents.fault(file, None, 'give one body, such as {"aggs": {...}}')
    (body,) = found
    with connected(database) as databases:
        try:
            if transform is None:
                response = search_table(
                    databases.default, table or "", body.data, timeout=seconds, base=file.parent
                )
            else:
                response = search_transform(
                    databases, transform, body.data, timeout=seconds, base=file.parent
                )
        except Invalid as error:
            raise body.locate(error) if error.location else error from None
    print_json(response)
    for warning in response.get("warnings", ()):
        warn(warning)
