from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from transformd.cli.shared.arguments import AsJson, ConfigPaths, DatabaseUrl, connected
from transformd.cli.shared.terminal import complain, print_json, say
from transformd.errors import Invalid, TransformdError

if TYPE_CHECKING:
    from transformd.config.files import ConfigFile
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
    from transformd.store.failures import explain

    loaded = read(paths)
    found, failures = _judge(loaded.files, database, with_sql=with_sql)
    errors = [str(fault.error) for fault in loaded.faults]
    errors += [
        str(error) if isinstance(error, Invalid) else f"{name}: {explain(error)}"
        for name, error in failures.items()
    ]
    if as_json:
        transforms = [asdict(one) | {"sql": [text for _, text in sql]} for one, sql in found]
        print_json({"transforms": transforms, "errors": errors})
    else:
        for one, sql in found:
            _show(one)
            _show_sql(sql)
    for message in errors:
        complain(message)
    is_invalid = loaded.faults or any(isinstance(error, Invalid) for error in failures.values())
    raise typer.Exit(2 if is_invalid else 1 if failures else 0)


def _judge(
    files: list["ConfigFile"], url: str, *, with_sql: bool
) -> tuple[list[tuple["Forecast", Statements]], dict[str, Exception]]:
    """One transform's failure, such as a source that is out of reach, does not stop the others."""
    import psycopg

    from transformd.engine.forecast import forecast, statements

    found = []
    failures: dict[str, Exception] = {}
    jobs: dict[str, Job] = {}
    with connected(url) as databases:
        for file in files:
            config = file.config
            try:
                with file.locating_errors():
                    parent = jobs.get(config.source.transform or "")
                    one, jobs[config.id] = forecast(databases, config, parent)
                    found.append((one, list(statements(jobs[config.id])) if with_sql else []))
            except (TransformdError, psycopg.Error) as error:
                failures[config.id] = error
    return found, failures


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
