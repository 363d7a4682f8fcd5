from typing import TYPE_CHECKING, Annotated

import typer

from transformd.cli.shared.arguments import AsJson, DatabaseUrl, connected
from transformd.cli.shared.terminal import Coloured, complain, print_json, print_table, say
from transformd.errors import at

if TYPE_CHECKING:
    from transformd.engine.monitoring.status import Status

_NUMBERS = ("lag", "unverified", "checkpoint")
_TIMES = ("complete_until", "verified_at", "sealed_before")


def command(
    transform_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="One transform. Default: all.")
    ] = None,
    database: DatabaseUrl = "",
    as_json: AsJson = False,
    max_lag: Annotated[
        str | None, typer.Option(metavar="TIME", help="Exit with 1 if a lag is longer, such as 5m.")
    ] = None,
) -> None:
    """Show state, lag and health. Exits with 1 if any health is red."""
    from transformd.engine.monitoring import status
    from transformd.time.durations import describe, parse_duration

    with at("--max-lag"):
        limit = None if max_lag is None else parse_duration(max_lag)
    with connected(database) as databases:
        statuses = status.read(databases, transform_id)
    if as_json:
        print_json(status.stats_document(statuses))
    else:
        _show(statuses)
    behind = [one for one in statuses if limit is not None and (one.lag or 0) > limit]
    for one in behind:
        cure = f"transformd start {one.id}" if one.is_stopped else "transformd run"
        complain(
            f"{one.id}: the lag of {describe(one.lag or 0)} is over {max_lag}; "
            f'if nothing is at work on it, run "{cure}"'
        )
    if is_empty := (limit is not None and not statuses):
        complain("--max-lag found no transform to check; check the database URL")
    if behind or is_empty or any(one.health == "red" for one in statuses):
        raise typer.Exit(1)


def _show(statuses: list["Status"]) -> None:
    if not statuses:
        say('there are no transforms in this database; "transformd run FILE" starts one')
        return
    headings = ["id", "state", "health", *_NUMBERS, *(t.replace("_", " ") for t in _TIMES)]
    print_table(headings, map(_row, statuses), right=_NUMBERS)
    for one in statuses:
        for issue in one.issues.values():
            say(f"{one.id}: {issue.message}", issue.health)
        if one.measured.doubt:
            say(f"{one.id}: the lag could not be measured: {one.measured.doubt}", "yellow")


def _row(one: "Status") -> list[object]:
    from transformd.time.durations import describe

    state, share, document = one.state, one.record.share_built, one.document()
    if state == "indexing" and share is not None:
        state += f" {share:.0%}"
    lag, unverified = (
        None if age is None else describe(age) if age else "0s" for age in (one.lag, one.unverified)
    )
    return [
        one.id,
        state,
        Coloured(one.health, one.health),
        f"at most {lag}" if one.measured.doubt else lag,
        unverified,
        one.record.progress.counters.checkpoint,
        *(document[name] for name in _TIMES),
    ]
