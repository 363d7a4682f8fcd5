from transformd.cli.shared.arguments import DatabaseUrl, TransformId, connected
from transformd.cli.shared.terminal import say


def command(transform_id: TransformId, database: DatabaseUrl = "") -> None:
    """Resume a stopped transform, or have a batch built again."""
    from transformd.engine.commands import operations

    with connected(database) as databases:
        operations.set_stopped(databases, transform_id, stopped=False)
    say(f'{transform_id}: started; "transformd run" does its work')
