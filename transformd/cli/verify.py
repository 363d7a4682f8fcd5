import typer

from transformd.cli.shared.arguments import AsJson, DatabaseUrl, TransformId, opened
from transformd.cli.shared.terminal import counted, in_words, print_json, say, warn

_MOST_LISTED = 20


def command(transform_id: TransformId, as_json: AsJson = False, database: DatabaseUrl = "") -> None:
    """Compare the unsealed destination with the source. Exit 1 if they differ."""
    from transformd.engine.commands.verify import verify
    from transformd.time.instants import EARLIEST, to_iso

    with opened(database, transform_id) as transform:
        verdict = verify(transform)
    starts = [to_iso(start) if start >= EARLIEST else None for start in verdict.differing]
    is_equal = not starts and not verdict.pending
    if as_json:
        pending = [
            None if end <= EARLIEST else {"from": to_iso(start), "to": to_iso(end)}
            for start, end in verdict.pending
        ]
        print_json({"id": transform_id, "equal": is_equal, "differing": starts, "pending": pending})
    elif is_equal:
        say(f"{transform_id}: the unsealed destination equals the source", "green")
    else:
        _list_differences(transform_id, starts)
        if verdict.pending:
            warn(
                f"{transform_id}: buckets that wait to be built were not compared "
                f'({in_words(verdict.pending)}); let "transformd run" finish, and verify again'
            )
    raise typer.Exit(0 if is_equal else 1)


def _list_differences(transform_id: str, starts: list[str | None]) -> None:
    if not starts:
        return
    say(
        f"{transform_id}: the destination differs from the source in "
        f'{counted(len(starts), "bucket")}; "transformd refresh {transform_id}" mends that',
        "red",
    )
    for start in starts[:_MOST_LISTED]:
        say(f"  {start or 'the bucket with no time'}")
    if len(starts) > _MOST_LISTED:
        say(f"  and {len(starts) - _MOST_LISTED:,} more, which --json lists")
