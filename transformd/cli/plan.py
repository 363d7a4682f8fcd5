from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from transformd.cli.shared.arguments import AsJson, ConfigPaths, DatabaseUrl, connected
from transformd.cli.shared.terminal import print_json, say
from transformd.errors import Invalid

if TYPE_CHECKING:
    from transformd.engine.commands.plan import RunPlan
    from transformd.engine.compiled import CompiledTransform


def command(
    paths: ConfigPaths,
    with_sql: Annotated[bool, typer.Option("--sql", help="Show the SQL too.")] = False,
    offline: Annotated[
        bool, typer.Option("--offline", help="Only the checks that need no database.")
    ] = False,
    as_json: AsJson = False,
    database: DatabaseUrl = "",
) -> None:
    """Check configs, and say what they would do. It changes nothing."""
    from transformd.cli.shared.failures import FailureReport
    from transformd.config.files import read
    from transformd.engine.commands.offline import check
    from transformd.engine.commands.plan import plan_run, statements

    if offline and with_sql:
        raise Invalid("the SQL depends on the tables' columns; leave out --sql or --offline")
    loaded = read(paths)
    failures = FailureReport(loaded.faults)
    drafts: dict[str, CompiledTransform] = {}
    uncreated: set[str] = set()
    transforms: list[dict[str, Any]] = []
    with connected("" if offline else database) as databases:
        for file in loaded.files:
            with failures.of(file):
                if offline:
                    check(file.config)
                    transforms.append({"id": file.config.id})
                    if not as_json:
                        say(f"{file.config.id}: passes the checks that need no database", "green")
                    continue
                if missing := [name for name in file.follows if name in uncreated]:
                    uncreated.add(file.config.id)
                    summary = f'it reads the table of "{missing[0]}", so plan it once that has run'
                    transforms.append({"id": file.config.id, "summary": summary})
                    if not as_json:
                        say(f"{file.config.id}: {summary}", "yellow")
                    continue
                parent = drafts.get(file.config.source.transform or "")
                found, compiled = plan_run(databases, file.config, parent)
                drafts[found.id], sql = compiled, list(statements(compiled)) if with_sql else []
                uncreated |= {found.id} if found.action == "create" else set()
                transforms.append(asdict(found) | {"sql": [text for _, text in sql]})
                if not as_json:
                    _show(found)
                    _show_sql(sql)
        feeds = [feed for draft in drafts.values() for feed in draft.feed.by_table if with_sql]
        migration = [statement for feed in feeds for statement in feed.migration(feeds)]
    if as_json:
        owners = {"owner_sql": [text for _, text in migration]} if with_sql else {}
        print_json({"transforms": transforms, **owners, "errors": failures.messages})
    else:
        _show_sql(migration)
    is_refused = any(found.get("action") == "refuse" for found in transforms)
    raise typer.Exit(failures.status or is_refused * 1)


def _show(found: "RunPlan") -> None:
    say(f"{found.id}: {found.summary}", "yellow" if found.action == "refuse" else "green")
    width, type_width = (max(map(len, texts)) for texts in (found.columns, found.columns.values()))
    sections = {
        "changes": found.changes,
        "creates": found.creates,
        "columns": [
            f"{name:{width}}  {kind:{type_width}}  {found.upkeep[name]}"
            for name, kind in found.columns.items()
        ],
        "readers": [", ".join(found.readers) or "only its owner"],
        "scans": found.scans,
        "loses": found.loses or ["nothing"],
        "note": found.notes,
        "warning": found.warnings,
    }
    for heading, lines in sections.items():
        for index, line in enumerate(lines):
            say(f"  {'' if index else heading:9}{line}", "yellow" if heading == "warning" else None)


def _show_sql(sql: list[tuple[str, str]]) -> None:
    last = None
    for purpose, text in sql:
        if purpose != last:
            say()
            say(f"-- {purpose}", "cyan")
        last = purpose
        for line in f"{text};".split("\n"):
            say(line)
