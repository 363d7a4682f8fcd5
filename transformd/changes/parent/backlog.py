"""What a child would make of its change records, as SQL for a live view.

They are those that wait, and those that a checkpoint of its parent would add.
"""

from transformd import sql
from transformd.compiler import change_records
from transformd.compiler.chain import ChainReading
from transformd.compiler.live import backlog, overlay
from transformd.compiler.live.backlog import EARLIEST, LAYOUT, PARENT, Backlog, time_at
from transformd.compiler.reading import Form, Read
from transformd.compiler.statement import bind, marker
from transformd.compiler.storage import CellTable

_LEVEL = f"cells -> 0 ->> '{change_records.LEVEL}'"


def of_records(reading: ChainReading, root: CellTable, number: int, shape: str) -> Backlog:
    plan = reading.plan
    records = f"""(
        SELECT buckets, cells FROM transformd.parent_changes WHERE transform = {number}
        UNION ALL SELECT * FROM {overlay.RECORDS}) _records"""

    def rows(condition: str) -> str:
        return f"(SELECT json_agg(_row) FROM {records}, json_array_elements(cells) _row WHERE {condition})"

    levels = (derivation.table.level.name for derivation in reading.derivations.values())
    deltas = {change_records.deltas_parameter(n): rows(f"{_LEVEL} = '{n}'") for n in levels}
    is_whole_bucket, cells = "true" if plan.is_shifted else f"{_LEVEL} IS NULL", None
    if reading.can_map_cells:
        is_whole_bucket = "cells IS NULL"
        cells = bind(reading.cells_fed(root), cells=rows(f"{_LEVEL} IS NULL"))
    # An aligned child builds each bucket once that is whole.
    unbegun = f"SELECT tstzrange({marker('frontier', 'timestamptz')}, 'infinity')"
    dropped = time_at("dropped_before", PARENT)
    return Backlog(
        [f"{LAYOUT} #>> '{{source,shape}}' = {sql.quote_text(shape)}"],
        f"EXISTS (SELECT FROM {records})",
        [unbegun] * plan.config.settings.align_checkpoints,
        [f"SELECT unnest(buckets) FROM {records} WHERE {is_whole_bucket}"],
        {} if plan.is_shifted else {Read(Form.RECORDS): deltas},
        cells,
        backlog.between(EARLIEST, backlog.ceil(plan, dropped) if plan.bucketing else EARLIEST),
    )
