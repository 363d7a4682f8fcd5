"""States that Python must finish: their cells are fetched, and then handed back as parameters."""

from collections.abc import Mapping

from transformd.aggregations.core.levels import Level
from transformd.aggregations.python.finishing import Finisher
from transformd.compiler import portions
from transformd.compiler.grouping import GroupBy, column_types
from transformd.search.cells import Steps, readable_columns
from transformd.sql import Select

# A bucket may hold many stored sketches, and each batch has a fixed cost in numpy.
_BATCH_BYTES = 2**21


def finished(level: Level, cells: Select, steps: Steps) -> Select:
    """The same cells, with the columns that outputs read."""
    types = column_types(level)

    def through_python(rows: Select, kept: Mapping[str, str], *, derives: bool) -> Select:
        finisher = Finisher(level.slots, types, derives, _BATCH_BYTES)
        return steps.fetch(steps.statement(finisher.fetch(rows)), finisher, kept)

    if portions.bulky(level):  # states that hold whole rows shrink a portion at a time
        cut = portions.in_portions(cells.subquery("_pieces"), list(types), level)
        reduced = through_python(cut, types, derives=False).subquery("_portions")
        cells = GroupBy.of_parts(level, reduced).select()
    return through_python(cells, readable_columns(level), derives=True)
