"""Cells that have passed through Python, as the parameters of a later statement."""

from collections.abc import Mapping
from dataclasses import dataclass

from transformd import sql
from transformd.aggregations.core.states import Columns
from transformd.aggregations.python.finishing import carrier, restored
from transformd.compiler.statement import Parameters, parameter
from transformd.sql import Select


@dataclass(frozen=True)
class Carried:
    """An array for each column."""

    name: str
    columns: Mapping[str, str]

    def select(self) -> Select:
        arrays = {
            name: parameter(f"{self.name}_{name}", f"{carrier(kind)}[]")
            for name, kind in self.columns.items()
        }
        return restored(self.columns, sql.unnest(f"_{self.name}", **arrays))

    def parameters(self, *batches: Columns) -> Parameters:
        return {
            f"{self.name}_{name}": values if kind == "bytea" else sql.array_text(values)
            for name, kind in self.columns.items()
            for values in [[value for cells in batches for value in cells[name]]]
        }
