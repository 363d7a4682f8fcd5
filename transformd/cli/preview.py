import json
from typing import TYPE_CHECKING, Annotated

import typer

from transformd.cli.shared.arguments import AsJson, ConfigPaths, DatabaseUrl, connected
from transformd.cli.shared.terminal import print_table, say, warn
from transformd.errors import Invalid, suggest

if TYPE_CHECKING:
    from transformd.engine.commands.preview import Preview

_NUMBERS = ("bigint", "double precision", "numeric")


def command(
    paths: ConfigPaths,
    limit: Annotated[
        int, typer.Option("--limit", "-n", min=1, max=10_000, metavar="N", help="How many rows.")
    ] = 20,
    only: Annotated[
        str | None, typer.Option("--id", metavar="ID", help="Just this transform of the files.")
    ] = None,
    as_json: AsJson = False,
    database: DatabaseUrl = "",
) -> None:
    """Show the first destination rows, newest first. It changes nothing."""
    from transformd.cli.shared.failures import FailureReport
    from transformd.config.files import read
    from transformd.engine.commands.preview import preview

    loaded = read(paths)
    files = {file.config.id: file for file in loaded.files}
    faults = [fault for fault in loaded.faults if only not in files]
    if only is not None and only not in files and not faults:
        raise Invalid(f'these files have no transform "{only}"{suggest(only, files)}', "--id")
    chosen = [file for name, file in files.items() if only in (None, name)]
    failures = FailureReport(faults)
    with connected(database) as databases:
        for file in chosen:
            with failures.of(file):
                found = preview(databases, file.config, limit, others=files)
                if len(chosen) > 1 and not as_json:
                    say(f"{found.id}:", "cyan")
                if as_json:
                    typer.echo(found.to_json())
                else:
                    _show(found)
                for note in filter(None, [found.note, *found.warnings]):
                    warn(f"{found.id}: {note}")
    raise typer.Exit(failures.status)


def _show(found: "Preview") -> None:
    rows = [
        [_text(value, found.columns[name]) for name, value in row.items()]
        for row in found.rows(exact=True)
    ]
    numbers = [name for name, sql_type in found.columns.items() if sql_type in _NUMBERS]
    print_table(list(found.columns), rows, right=numbers, keys=found.key_count)


def _text(value: object, sql_type: str) -> str:
    if value is None:
        return "NULL"
    if sql_type == "timestamptz":
        return str(value).replace("T", " ").replace("+00:00", "Z")
    if isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False, default=float)
    return str(value)
