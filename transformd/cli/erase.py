from typing import TYPE_CHECKING, Annotated

import typer

from transformd.cli.shared.arguments import DatabaseUrl, TransformId, opened, time_of
from transformd.cli.shared.terminal import counted, say, warn
from transformd.errors import Invalid

if TYPE_CHECKING:
    from transformd.engine.commands.erase import Erased


def command(
    transform_id: TransformId,
    pairs: Annotated[
        list[str] | None,
        typer.Option("--key", metavar="NAME=VALUE", help="A group_by and its value. Repeatable."),
    ] = None,
    nulls: Annotated[
        list[str] | None, typer.Option("--null", metavar="NAME", help="A group_by that is NULL.")
    ] = None,
    database: DatabaseUrl = "",
) -> None:
    """Remove a group everywhere: sealed rows, state, log and chains."""
    from transformd.engine.commands import operations
    from transformd.expressions.types import Type
    from transformd.time.instants import to_sql_text

    keys = _keys(pairs or [], nulls or [])
    with opened(database, transform_id) as transform:
        for name, key in transform.with_compiled(lambda compiled: compiled.plan.keys).items():
            if key.type is Type.TIME and (text := keys.get(name)) is not None:
                keys[name] = to_sql_text(time_of(transform, "--key", text))
        for erased in operations.erase(transform, keys):
            _report(erased)


def _keys(pairs: list[str], nulls: list[str]) -> dict[str, str | None]:
    if not (pairs or nulls) or any("=" not in pair for pair in pairs):
        raise Invalid("name the group with --key NAME=VALUE, such as --key customer=42")
    keys: dict[str, str | None] = dict.fromkeys(nulls)
    for name, _, value in (pair.partition("=") for pair in pairs):
        keys[name] = value
    if len(keys) < len(pairs) + len(nulls):
        raise Invalid("a key is given twice; erase one group at a time")
    return keys


def _report(erased: "Erased") -> None:
    from transformd.time.instants import to_iso

    recounted = f", recounted {erased.rows_recounted:,}" if erased.rows_recounted else ""
    say(f"{erased.id}: erased {counted(erased.rows, 'row')}{recounted}")
    if erased.still_counted_before is not None:
        warn(
            f"{erased.id}: buckets before {to_iso(erased.still_counted_before)} still count the "
            "group, without naming it, since the parent has dropped what they were made of"
        )
    if erased.still_logged_for:
        warn(
            f"{erased.id}: the triggers' log may keep changes to this group for "
            f"{', '.join(erased.still_logged_for)}; they go once those have run, or erase it there too"
        )
    if erased.source_rows:
        warn(
            f"{erased.id}: the source still has {counted(erased.source_rows, 'row')} of this group, "
            "which the next run will count again; delete them there, and erase once more"
        )
