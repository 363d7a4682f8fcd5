from typing import Annotated

import typer

from transformd.cli.shared.arguments import DatabaseUrl, TransformId, opened, time_of
from transformd.cli.shared.terminal import say
from transformd.errors import TransformdError


def command(
    transform_id: TransformId,
    before: Annotated[
        str,
        typer.Option(metavar="T", help="Seal the buckets that end by then: 2026-03-01, or now/M."),
    ],
    accept: Annotated[
        bool,
        typer.Option(
            "--accept", help="Keep the sealed values after a migration changed the source's."
        ),
    ] = False,
    database: DatabaseUrl = "",
) -> None:
    """Bring a period up to date and close it, as for an invoice."""
    from transformd.engine.commands import operations
    from transformd.time.instants import to_iso

    with opened(database, transform_id) as transform:
        wanted = time_of(transform, "--before", before)
        sealed_before = operations.seal(transform, wanted, accept=accept)
        bucketing = transform.compiled().plan.bucketing
    if bucketing and sealed_before < (end := bucketing.rounding.floor(wanted)):
        raise TransformdError(
            f"{transform_id}: the buckets before {to_iso(end)} are not complete yet, and will be "
            f'sealed once they are; "transformd status {transform_id}" shows how far it has come'
        )
    say(f"{transform_id}: sealed before {to_iso(sealed_before)}")
