"""Keeping a destination in another database from outliving what it was told."""

from transformd.engine.job import Job


def secure_snapshot(job: Job, beat: int) -> int:
    """Make the source's snapshot durable before the destination commits. Gives the new beat.

    The snapshot may hold asynchronous commits, which a crash would undo along with their log
    entries. A later durable commit flushes them. It also leaves a number in the source, by which
    a restore to an earlier point shows.
    """
    capture = job.source.capture
    if job.is_local or capture is None:
        return beat
    durably = "SET LOCAL synchronous_commit = on"
    statement = job.statement("beat", lambda: capture.raise_to("beat"), pinned=True)
    with job.source_database.transaction(durably, timeout=job.config.timeout) as session:
        return int(session.value(statement, {"value": beat + 1}))
