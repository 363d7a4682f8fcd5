from transformd.cli.shared.arguments import DatabaseUrl, TransformId, connected
from transformd.cli.shared.terminal import say


def command(transform_id: TransformId, database: DatabaseUrl = "") -> None:
    """Pause a transform, across restarts too."""
    from transformd.engine.commands import operations

    with connected(database) as databases:
        operations.set_stopped(databases, transform_id, stopped=True)
    say(f'{transform_id}: stopped; "transformd start {transform_id}" resumes it')
