from collections.abc import Iterator
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import Annotated

import typer

from transformd.cli.shared.arguments import DatabaseUrl, connected
from transformd.cli.shared.terminal import complain, warn
from transformd.errors import Invalid, at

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
    script: Annotated[
        Path | None,
        typer.Option("--from-sql", metavar="FILE", help="Keep the views that a file creates."),
    ] = None,
    database: DatabaseUrl = "",
) -> None:
    """Print a working, commented config for a table, or for a view that aggregates."""
    refusals: list[Invalid] = []
    match table, exported, script:
        case str(name), None, None:
            text = _for_table(database, name)
        case None, Path() as path, None:
            text = _converted(path)
        case None, None, Path() as path:
            text = "---\n".join(_for_views(database, path, refusals))
        case _:
            raise Invalid(
                'write either "transformd init TABLE", "--from-sql FILE" or "--from-elasticsearch FILE"'
            )
    typer.echo(text.encode(), nl=False)  # a config is UTF-8, whatever the locale
    for error in refusals:
        complain(str(error))
    raise typer.Exit(2 if refusals else 0)


def _for_table(url: str, table: str) -> str:
    from transformd.cli.drafting.from_sql import Drafter, stored_view
    from transformd.cli.drafting.from_table import draft

    with connected(url) as databases:
        with databases.default.transaction(timeout=_SECONDS, pinned=False, commit=False) as session:
            if (view := stored_view(session, table)) is None:
                return draft(session, table)
        with at(f"the definition of {table}"):
            return Drafter(databases, warn).draft(view)


def _for_views(url: str, path: Path, refusals: list[Invalid]) -> Iterator[str]:
    """One that is refused does not stop the others."""
    from transformd.cli.drafting.from_sql import Drafter
    from transformd.cli.drafting.sql_files import views_in
    from transformd.config.documents import read_bytes

    content = read_bytes(path)
    with at(str(path)):
        try:
            views = views_in(TextIOWrapper(BytesIO(content), "utf-8-sig").read(), path.stem)
        except UnicodeDecodeError:
            raise Invalid("this is not UTF-8; save it so") from None
        if not views:
            raise Invalid("this has no view or query with a GROUP BY; give the file that has one")
    with connected(url) as databases:
        drafter = Drafter(databases, warn)
        for view in views:
            if not view.groups and any(other.groups for other in views):
                warn(f"{path}: {view.name} has no GROUP BY, so it is left out")
                continue
            try:
                yield drafter.draft(view)
            except Invalid as error:
                error.origin = f"{path}: {view.name}"
                refusals.append(error)


def _converted(path: Path) -> str:
    from transformd.cli.drafting.elasticsearch.conversion import convert

    conversions = convert(path)
    for conversion in conversions:
        for note in conversion.notes:
            warn(f"{conversion.config['id']}: not carried over: {note}")
    return "---\n".join(conversion.to_yaml() for conversion in conversions)
