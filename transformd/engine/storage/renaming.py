"""Telling which of a destination's columns are old ones under new names."""

from collections.abc import Callable, Mapping

from transformd import sql
from transformd.store.definitions import StoredColumn

Columns = Mapping[str, StoredColumn]


def origins(had: Columns, wanted: Columns) -> dict[str, str]:
    """For each wanted column that means the same as an old one, that one's name."""
    found: dict[str, str] = {}
    tests: list[Callable[[StoredColumn], object]] = [
        lambda column: column.formula,
        lambda column: (column.meaning, column.is_key),
    ]
    for keeps_name in (True, False):
        for identity in tests:
            free: dict[object, list[str]] = {}
            taken = set(found.values())
            for name in (name for name in had if name not in taken and identity(had[name])):
                free.setdefault(identity(had[name]), []).append(name)
            for name in (name for name in wanted if name not in found):
                alike = free.get(identity(wanted[name]), [])
                if old := next((old for old in alike if old == name or not keeps_name), None):
                    found[name] = old
                    alike.remove(old)
    return found


def places(had: Columns, wanted: Columns) -> dict[str, str]:
    """`origins`, and also the columns that keep their name with another meaning."""
    found = origins(had, wanted)
    return {name: name for name in wanted.keys() & (had.keys() - found.values())} | found


def altering(table: str, changes: list[str]) -> list[str]:
    return [f"ALTER TABLE {table} {', '.join(changes)}"] if changes else []


def statements(table: str, old_names: Mapping[str, str]) -> list[str]:
    """`old_names` is by the new ones. Each goes by way of a free name, as two may swap."""
    moving = [(old, new) for new, old in old_names.items() if old != new]
    steps = [(old, f"_renamed_{sql.digest(old)}") for old, _ in moving]
    steps += [(f"_renamed_{sql.digest(old)}", new) for old, new in moving]
    return [f"ALTER TABLE {table} RENAME {sql.quote(a)} TO {sql.quote(b)}" for a, b in steps]
