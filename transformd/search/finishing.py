"""States that Python must finish: their cells are fetched, and then handed back as parameters."""

from collections.abc import Mapping

from transformd.aggregations.core.levels import Level
from transformd.aggregations.python import pieces
from transformd.aggregations.python.finishing import Finisher
from transformd.search.cells import Steps, column_types, combined, readable_columns
from transformd.sql import Select

# A bucket may hold many stored sketches, and each batch has a fixed cost in numpy.
_BATCH_BYTES = 2**21


def finished(level: Level, cells: Select, steps: Steps) -> Select:
    """The same cells, with the columns that outputs read."""
    types = column_types(level)

    def through_python(rows: Select, kept: Mapping[str, str], *, derives: bool) -> Select:
        finisher = Finisher(level.slots, types, derives, _BATCH_BYTES)
        return steps.fetch(steps.statement(finisher.fetch(rows)), finisher, kept)

    if pieces.piece_terms(level):  # states that hold whole rows shrink a portion at a time
        portions = pieces.in_portions(cells.subquery("_pieces"), list(types), level)
        cells = combined(
            level, through_python(portions, types, derives=False).subquery("_portions")
        )
    return through_python(cells, readable_columns(level), derives=True)
