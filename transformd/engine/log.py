"""Which entries of the capture log a checkpoint applies."""

from transformd import sql
from transformd.compiler import logged
from transformd.compiler.reading import Form, Pass, Read
from transformd.progress.history import History
from transformd.store.progress import Record
from transformd.time.instants import to_sql_text
from transformd.time.ranges import NOTHING, Ranges


def log_pass(record: Record, history: History, frontier: int) -> Pass:
    """Those that neither the last checkpoint nor a build has seen. Later rows are a window's."""
    progress, retention = record.progress, history.plan.config.retention
    ranges = (Ranges.between(*part.buckets).to_sql_text() for part in record.built)
    parameters = {
        "snapshot": progress.snapshot,
        "frontier": to_sql_text(frontier),
        "sealed": history.sealed.to_sql_text(),
        # The first build reads all rows, however old.
        **logged.ages(retention if progress.is_built else None, progress.former_retention),
        "built_ranges": sql.array_text(ranges),
        "built_snapshots": sql.array_text(part.snapshot for part in record.built),
    }
    return Pass(Read(Form.LOG), parameters, NOTHING)
