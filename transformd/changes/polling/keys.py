"""The indexed columns whose greatest values belong to the rows that were written last."""

import re
from dataclasses import dataclass

from transformd.changes.feed import Hint
from transformd.compiler.plan import Plan
from transformd.compiler.statement import Statement
from transformd.expressions.types import INTEGERS, Column
from transformd.store.catalog import MEMBERS, TREE
from transformd.store.connections import Session

_MOST = 4
_SAYS_CHANGED = re.compile(r"updat|modif|chang|edit|revis", re.IGNORECASE)
# The columns that lead a B-tree on every partition, and whether each is a serial key.
_INDEXED = Statement.indexed(f"""
    {TREE}, leaves AS (SELECT c.oid FROM {MEMBERS} WHERE c.relkind <> 'p')
    SELECT a.attname::text, bool_or(i.indisunique AND i.indnkeyatts = 1) OR EXISTS (
        SELECT FROM pg_attribute own
        LEFT JOIN pg_attrdef d ON d.adrelid = own.attrelid AND d.adnum = own.attnum
        WHERE own.attrelid = to_regclass(%(table)s::text) AND own.attname = a.attname
          AND (own.attidentity <> '' OR pg_get_expr(d.adbin, d.adrelid) LIKE 'nextval(%'))
    FROM leaves JOIN pg_index i ON i.indrelid = leaves.oid
    JOIN pg_class x ON x.oid = i.indexrelid JOIN pg_am m ON m.oid = x.relam
    JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = i.indkey[0]
    WHERE i.indisvalid AND i.indpred IS NULL AND m.amname = 'btree'
    GROUP BY a.attname HAVING count(DISTINCT i.indrelid) = (SELECT count(*) FROM leaves)
""")


@dataclass(frozen=True)
class RisingKey:
    column: Column
    hint: Hint

    @property
    def is_time(self) -> bool:
        return self.column.base_type not in INTEGERS

    @property
    def follows_updates(self) -> bool:
        """As far as its name tells."""
        return bool(_SAYS_CHANGED.search(self.column.name))

    @property
    def type(self) -> str:
        return self.column.base_type if self.is_time else "bigint"

    @property
    def least(self) -> str:
        return "-infinity" if self.is_time else str(-(2**63))


def rising_keys(session: Session, plan: Plan) -> list[RisingKey]:
    """The likeliest first. The sync field is not among them, as windows follow that."""
    found = []
    for name, is_serial in session.run(_INDEXED, {"table": plan.table.qualified}):
        column = plan.table.columns.get(name)
        if column is None or column.is_array or (plan.sync and plan.sync.column.name == name):
            continue
        is_integer, says_changed = column.base_type in INTEGERS, _SAYS_CHANGED.search(name)
        if column.base_type in ("timestamptz", "timestamp") or (is_integer and says_changed):
            found.append(RisingKey(column, Hint.CHANGE_TIME))
        elif is_integer and is_serial:
            found.append(RisingKey(column, Hint.SERIAL_KEY))
    found.sort(key=lambda key: (not key.follows_updates, key.is_time, key.column.number))
    return found[:_MOST]
