from typing import Annotated

import typer

from transformd.cli.shared.arguments import AsJson, DatabaseUrl, TransformId, connected
from transformd.cli.shared.terminal import Coloured, print_json, print_table

_NUMBERS = ("checkpoint", "ms", "read", "written", "deleted", "merged", "rebuilt")


def command(
    transform_id: TransformId,
    database: DatabaseUrl = "",
    as_json: AsJson = False,
    limit: Annotated[
        int, typer.Option("--limit", "-n", min=1, max=1000, help="How many to show.")
    ] = 100,
) -> None:
    """Show each run's statistics, newest first."""
    from transformd.engine.deploy.deployment import locate
    from transformd.engine.monitoring.status import runs_document
    from transformd.store import runs
    from transformd.time.instants import to_iso

    with connected(database) as databases:
        home, definition = locate(databases, transform_id)
        with home.transaction() as session:
            found = runs.recent(session, definition.number, limit)
    if as_json:
        print_json(runs_document(transform_id, found))
        return
    rows = (
        (
            to_iso(run.started_at),
            Coloured(run.kind, "red" if run.error else ""),
            run.checkpoint,
            f"{run.duration_in_ms:.1f}",
            run.statistics.documents_processed + run.statistics.documents_swept,
            run.statistics.documents_indexed,
            run.statistics.documents_deleted,
            run.statistics.buckets_merged,
            run.statistics.buckets_rebuilt,
            run.error,
        )
        for run in found
    )
    print_table(("started", "kind", *_NUMBERS, "error"), rows, right=_NUMBERS)
