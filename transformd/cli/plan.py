from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from transformd.cli.shared.arguments import AsJson, ConfigPaths, DatabaseUrl, connected
from transformd.cli.shared.terminal import complain, print_json, say
from transformd.errors import Invalid

if TYPE_CHECKING:
    from transformd.engine.forecast import Forecast
    from transformd.engine.job import Job

Statements = list[tuple[str, str]]


def command(
    paths: ConfigPaths,
    with_sql: Annotated[bool, typer.Option("--sql", help="Show the SQL too.")] = False,
    as_json: AsJson = False,
    database: DatabaseUrl = "",
) -> None:
    """Check configs, and say what they would do. It changes nothing."""
    from transformd.config.files import read
    from transformd.engine.forecast import forecast, statements

    loaded = read(paths)
    errors = [str(fault.error) for fault in loaded.faults]
    found: list[tuple[Forecast, Statements]] = []
    jobs: dict[str, Job] = {}
    try:
        with connected(database) as databases:
            for file in loaded.files:
                config = file.config
                try:
                    with file.locating_errors():
                        parent = jobs.get(config.source.transform or "")
                        one, jobs[config.id] = forecast(databases, config, parent)
                        found.append((one, list(statements(jobs[config.id])) if with_sql else []))
                except Invalid as error:
                    errors.append(str(error))
        if as_json:
            transforms = [asdict(one) | {"sql": [text for _, text in sql]} for one, sql in found]
            print_json({"transforms": transforms, "errors": errors})
        else:
            for one, sql in found:
                _show(one)
                _show_sql(sql)
    finally:
        for message in errors:
            complain(message)
    raise typer.Exit(2 if errors else 0)


def _show(found: "Forecast") -> None:
    say(f"{found.id}: {found.summary}", "yellow" if found.action == "refuse" else "green")
    width = max(map(len, found.columns))
    sections = {
        "creates": found.creates,
        "columns": [f"{name:{width}}  {sql_type}" for name, sql_type in found.columns.items()],
        "scans": found.scans,
        "loses": found.loses or ["nothing"],
        "note": found.notes,
        "warning": found.warnings,
    }
    for heading, lines in sections.items():
        for index, line in enumerate(lines):
            say(f"  {'' if index else heading:9}{line}", "yellow" if heading == "warning" else None)


def _show_sql(sql: Statements) -> None:
    last = None
    for purpose, text in sql:
        if purpose != last:
            say()
            say(f"-- {purpose}", "cyan")
        last = purpose
        for line in f"{text};".split("\n"):
            say(line)
