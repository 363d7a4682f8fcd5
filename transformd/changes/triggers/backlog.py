"""What a poll and a checkpoint would ask of the log, as SQL for a live view."""

import json
from dataclasses import asdict

from transformd import sql
from transformd.changes.triggers.design import Time
from transformd.changes.triggers.names import Names, watermark
from transformd.changes.triggers.partial_entries import PartialEntries
from transformd.compiler.live.backlog import EARLIEST, LAYOUT, PROGRESS, Backlog, ranges_at, time_at
from transformd.compiler.logged import unseen_by
from transformd.compiler.statement import marker

_SNAPSHOT = marker("snapshot", "pg_snapshot")
# A reader sees its own writes too.
_WINDOWS_DUE = f"""
    jsonb_array_elements({PROGRESS} -> 'unsettled') _window WHERE EXISTS (
        SELECT FROM jsonb_array_elements_text(_window -> 'writers') _writer
        WHERE pg_visible_in_snapshot(_writer::xid8, pg_current_snapshot())
           OR _writer::xid8 = pg_current_xact_id_if_assigned())"""


def of_log(of_table: Backlog, partial: PartialEntries) -> Backlog:
    plan, log = partial.reading.plan, partial.reading.log
    assert log
    names = Names(log.capture)
    is_whole = [
        f"{LAYOUT} #> '{{source,log}}' = {sql.quote_text(json.dumps(asdict(log)))}",
        *of_table.is_whole,
        f"""{names.last_value("alarm")} = ({PROGRESS} ->> 'alarm')::bigint
            AND {PROGRESS} -> 'idle_writers' = '[]'
            AND pg_snapshot_xmax(pg_current_snapshot()) >= pg_snapshot_xmax({_SNAPSHOT})
            AND EXISTS (SELECT FROM {names("readers")} WHERE id = {sql.quote_text(log.reader)}
                        AND ({PROGRESS} ->> 'beat')::bigint IN (beat, next_beat))""",
    ]
    if sync := plan.sync:
        lead = min(sync.zone.offsets) if sync.is_local else 0
        mark = f"{names.last_value(watermark(Time.of(sync)))}::numeric * 1000"
        is_whole.append(f"{mark} >= ({PROGRESS} ->> 'frontier')::numeric + ({lead})")
    rereads = []
    if plan.follows_buckets:
        window = f"tstzrange({time_at('start', '_window')}, {time_at('end', '_window')})"
        times = f"tstzmultirange({window}) + {ranges_at('buckets', '_window')}"
        rereads.append(f"SELECT unnest({times}) FROM {_WINDOWS_DUE}")
    else:  # the window's rows may have been in any bucket
        is_whole.append(f"NOT EXISTS (SELECT FROM {_WINDOWS_DUE})")
    entries = f"{names('log')} WHERE {unseen_by(_SNAPSHOT)} AND {log.concerns_reader}"
    spans = f"""SELECT unnest(ARRAY[{partial.span}, tstzrange('-infinity', {EARLIEST})])
                FROM {entries} AND buckets IS NOT NULL"""
    return Backlog(
        is_whole, f"EXISTS (SELECT FROM {entries})", rereads, [spans, *partial.spans_sql()]
    )
