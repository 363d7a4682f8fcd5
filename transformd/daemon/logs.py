"""The daemon's log, on standard error: lines for people, or JSON for machines."""

import json
import logging
import os
import sys
import traceback
from datetime import UTC, datetime
from typing import Any

import psycopg

from transformd.engine.monitoring.status import run_document
from transformd.errors import TransformdError
from transformd.progress.runs import Run
from transformd.store.failures import explain

_LOG = logging.getLogger("transformd")
_COLOURS = {logging.WARNING: "\x1b[33m", logging.ERROR: "\x1b[31m"}
_SYSLOG_LEVELS = {logging.INFO: 6, logging.WARNING: 4}


def configure(*, as_json: bool, only_trouble: bool = False) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Json() if as_json else _Text())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("psycopg").setLevel(logging.ERROR)  # its warnings repeat our failures
    _LOG.setLevel(logging.WARNING if only_trouble else logging.INFO)


def inform(message: str, **fields: Any) -> None:
    _LOG.info(message, extra={"fields": fields})


def warn(message: str, **fields: Any) -> None:
    _LOG.warning(message, extra={"fields": fields})


def failed(error: BaseException, **fields: Any) -> None:
    is_expected = isinstance(error, TransformdError | psycopg.Error)
    _LOG.error(explain(error), extra={"fields": fields}, exc_info=None if is_expected else error)


def ran(transform_id: str, run: Run) -> None:
    """Reading buckets again and finding no difference is no work to speak of."""
    counts = run.statistics
    if run.kind in ("mend", "sweep") and not (counts.documents_indexed or counts.documents_deleted):
        return
    rows = {
        "read": counts.documents_processed + counts.documents_swept,
        "wrote": counts.documents_indexed,
        "deleted": counts.documents_deleted or None,
        "too late": counts.documents_too_late or None,
    }
    done = ", ".join(f"{verb} {count:,}" for verb, count in rows.items() if count is not None)
    message = f"{run.kind} {run.checkpoint}: {done} in {run.duration_in_ms:,.1f} ms"
    inform(message, transform=transform_id, **run_document(run))


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    return getattr(record, "fields", {})


def _stack(record: logging.LogRecord) -> str:
    """Without the error's own text, which might hold a password or a value from the source."""
    if not record.exc_info or record.exc_info[0] is None:
        return ""
    return "".join(traceback.format_tb(record.exc_info[2])) + record.exc_info[0].__name__


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            **_fields(record),
        }
        return json.dumps(line | ({"stack": stack} if (stack := _stack(record)) else {}))


class _Text(logging.Formatter):
    def __init__(self) -> None:
        super().__init__()
        self._has_colour = sys.stderr.isatty() and not os.environ.get("NO_COLOR")
        stream = os.fstat(2)
        self._is_journal = os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}"

    def format(self, record: logging.LogRecord) -> str:
        text = ": ".join(filter(None, (_fields(record).get("transform"), record.getMessage())))
        if not text.isprintable():
            text = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
        text += f"\n{stack}" if (stack := _stack(record)) else ""
        if self._is_journal:  # it adds the time, and reads the level from this prefix
            return f"<{_SYSLOG_LEVELS.get(record.levelno, 3)}>{text}"
        line = f"{self.formatTime(record, '%Y-%m-%d %H:%M:%S')} {record.levelname:<7} {text}"
        colour = _COLOURS.get(record.levelno) if self._has_colour else None
        return f"{colour}{line}\x1b[0m" if colour else line
