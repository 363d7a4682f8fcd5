"""Finding a config's lookups in the catalog, and refusing any that could find two rows."""

from collections.abc import Mapping
from dataclasses import replace

from transformd import sql
from transformd.compiler.statement import Statement, bind
from transformd.config.models import LookupOptions
from transformd.errors import Invalid, at
from transformd.expressions.fields import Fields
from transformd.expressions.types import INTEGERS, Column, Lookup, Table
from transformd.store import catalog, user_sql
from transformd.store.catalog import Relation, TimeIndex
from transformd.store.connections import Session

_NAMES = """ARRAY(SELECT attname::text FROM unnest({numbers}) WITH ORDINALITY u(attnum, place)
                  JOIN pg_attribute a USING (attnum) WHERE a.attrelid = {table} ORDER BY place)"""
_FOREIGN_KEYS = Statement.fixed(f"""
    SELECT DISTINCT confrelid, confrelid::regclass::text,
           {_NAMES.format(numbers="conkey", table="conrelid")},
           {_NAMES.format(numbers="confkey", table="confrelid")}
    FROM pg_constraint k WHERE contype = 'f' AND conrelid = %(oid)s::oid
      AND NOT EXISTS (SELECT FROM pg_constraint p WHERE p.oid = k.conparentid AND p.conrelid = k.conrelid)
    ORDER BY 3, 2
""")
_HAS_HEIRS = """EXISTS (SELECT FROM pg_inherits JOIN pg_class ON oid = inhparent
                        WHERE inhparent = %(table)s::text::regclass AND relkind = 'r')"""
# Comparing across a family loses nothing, so what is unique on one side matches at most once.
_FAMILIES = (
    {*INTEGERS, "numeric"},
    {"text", "varchar", "citext"},
    {"date", "timestamp", "timestamptz"},
)
_MANY = "so a row could find several and count more than once"


def foreign_keys(session: Session, relation: Relation) -> list[tuple[int, str, dict[str, str]]]:
    """For each: the oid and name of the table that it leads to, and its pairs of columns."""
    rows = session.run(_FOREIGN_KEYS, {"oid": relation.oid})
    return [(oid, name, dict(zip(*columns, strict=True))) for oid, name, *columns in rows]


def with_lookups(
    session: Session, source: Relation, written: Mapping[str, LookupOptions], known: Table | None
) -> Relation:
    """`known` is the source as it was last seen."""
    for name, options in written.items():
        with at("source", "lookups", name):
            _check_name(name, source.table)
            with at(*["table"] * bool(options.table)):
                found = catalog.describe(session, options.table or sql.quote(name))
            before = _as_last_seen(found, name, known)
            is_same = before is not None and before.oid == found.oid
            table = found.table.following(before.table if before else None, is_same_table=is_same)
            found = replace(found, table=replace(table, known_as=name))
            on = _written_pairs(source, found, options.on or {})
            if options.on is None:
                on = _by_foreign_key(session, source, found, before)
            lookup = Lookup(
                found.table,
                on,
                options.required,
                _as_of(source, found, options),
                found.oid,
                before.first_name if before else found.table.qualified,
                any(_leads_back(session, source, found, *pair) for pair in on.items()),
                _constants(session, found, options),
            )
            _check_unique(session, found, lookup)
            source = source.looking_up(lookup, found)
            if session.connection.is_distributed:
                _check_colocated(session, source.table, lookup)
    return source


def finds_one_row(table: Table) -> str:
    """SQL for whether its lookups all still do. It is for readers, who can't wait for a daemon's check."""
    tests = []
    for lookup in table.lookups.values():
        name = sql.quote_text(lookup.table.qualified)
        columns = sql.render(sql.array_literal(lookup.unique_columns, "text"))
        keys = bind(catalog.UNIQUE_KEYS.marked_text, table=name)
        tests.append(f"EXISTS (SELECT FROM ({keys}) _keys(_key) WHERE _key <@ {columns})")
        tests.append(f"NOT {bind(Statement.marked(_HAS_HEIRS), table=name)}")
    return " AND ".join(tests) or "true"


def _leads_back(session: Session, source: Relation, found: Relation, field: str, name: str) -> bool:
    """Whether an index finds the rows with some value of theirs. Converting ours would hide it."""
    ours, theirs = source.table.columns[field], found.table.columns[name]
    is_converted = (
        (ours.base_type in INTEGERS and theirs.base_type == "numeric")
        or ours.base_type == "citext" != theirs.base_type
        or (ours.collation != theirs.collation and not theirs.exact_equality)
    )
    return not is_converted and catalog.time_index(session, source, field) is TimeIndex.ORDERED


def _as_last_seen(found: Relation, name: str, known: Table | None) -> Lookup | None:
    """By the table's name, as after a swap or a restore, or by its identity, as after a rename."""
    earlier = sorted(known.lookups.values() if known else (), key=lambda each: each.name != name)
    by_name = [each for each in earlier if each.table.qualified == found.table.qualified]
    return next(iter(by_name or [each for each in earlier if each.oid == found.oid]), None)


def _check_name(name: str, table: Table) -> None:
    if name == table.name:
        raise Invalid(f'the source is called "{name}" too; use another name, with "table: {name}"')
    for column in table.columns.values():
        is_document = column.name == name and column.base_type in ("json", "jsonb")
        if is_document or column.name.startswith(f"{name}."):
            raise Invalid(
                f'its fields could be mistaken for the source\'s "{column.name}"; use another '
                'name, and give the table\'s as "table"'
            )


def _pair(source: Relation, found: Relation, field: str, column: str) -> tuple[Column, Column]:
    fields = Fields(source.table)
    if fields.spelled(field) not in source.table.columns:
        raise Invalid(
            f'"{field}" is a path inside a column; name a column, such as a generated one'
        )
    ours, theirs = fields.column(field), Fields(found.table).column(column)
    types = {ours.base_type, theirs.base_type}
    if ours.is_array and not theirs.is_array:
        raise Invalid(f'"{field}" is an array, {_MANY}; use a column with one value')
    if ours.is_array != theirs.is_array or (
        len(types) > 1 and not any(types <= f for f in _FAMILIES)
    ):
        raise Invalid(
            f'"{field}" is {ours.declared_type}, but "{column}" is {theirs.declared_type}; '
            "use columns of one type"
        )
    if not ours.exact_equality and ours.collation != theirs.collation:
        raise Invalid(
            f'the collation of "{field}" takes values of "{column}" for equal that its index tells '
            f"apart, {_MANY}; give both columns one collation"
        )
    return ours, theirs


def _written_pairs(source: Relation, found: Relation, on: Mapping[str, str]) -> dict[str, str]:
    pairs = {}
    for field, column in on.items():
        with at("on", field):
            ours, theirs = _pair(source, found, field, column)
        pairs[ours.name] = theirs.name
    return pairs


def _by_foreign_key(
    session: Session, source: Relation, found: Relation, before: Lookup | None
) -> dict[str, str]:
    """The source's own come before those of earlier lookups."""
    own, *further = (
        [
            {each.table.field_of(ours): theirs for ours, theirs in pairs.items()}
            for oid, _, pairs in foreign_keys(session, each)
            if oid == found.oid
        ]
        for each in source.each
    )
    keys = own or [key for of_one in further for key in of_one]
    # A foreign key that is added or dropped later does not change what the config means.
    if before and before.name == found.table.known_as and len(keys) != 1:
        keys = [dict(before.on)]
    if len(keys) == 1:
        return _written_pairs(source, found, keys[0])
    choices = [", ".join(f"{ours}: {theirs}" for ours, theirs in key.items()) for key in keys]
    raise Invalid(
        f"{len(keys) or 'no'} foreign keys lead to {found.table.qualified}; say which columns "
        "match, as "
        + " or ".join(f"on: {{{choice}}}" for choice in choices or ["our_field: its_column"])
    )


def _as_of(source: Relation, found: Relation, options: LookupOptions) -> tuple[str, str] | None:
    if options.as_of is None:
        return None
    with at("as_of"):
        ours, theirs = _pair(source, found, options.as_of.field, options.as_of.start)
    return ours.name, theirs.name


def _constants(session: Session, found: Relation, options: LookupOptions) -> dict[str, str]:
    texts = {}
    for written, value in options.constants.items():
        with at("constants", written):
            name = Fields(found.table).column(written).name
            texts[name] = str(value).lower() if isinstance(value, bool) else str(value)
            # This refuses a value that the column can't hold, and one such as 'today'.
            test = f"{sql.quote(name)} = {sql.quote_text(texts[name])}"
            user_sql.outside_reads(session, found.table, test)
    return texts


def _check_colocated(session: Session, table: Table, lookup: Lookup) -> None:
    key = sql.quote(lookup.name, lookup.unique_columns[0])  # or the planner would drop the join
    try:
        user_sql.check_condition(session, table, f"num_nulls({key}) = 0")
    except Invalid:
        raise Invalid(
            "Citus can't make this join on its workers; make the table a reference table, or "
            "co-locate it with the source and match their distribution columns"
        ) from None


def _check_unique(session: Session, found: Relation, lookup: Lookup) -> None:
    table, columns = found.table.qualified, lookup.unique_columns
    if not found.stores_rows:
        raise Invalid(f"{table} can have no unique index, {_MANY}; look up the table behind it")
    if session.value(Statement.fixed(f"SELECT {_HAS_HEIRS}"), {"table": table}):
        raise Invalid(
            f"no unique index covers both {table} and the tables that inherit from it, {_MANY}; "
            "use a partitioned table"
        )
    if not any(set(key) <= set(columns) for key in catalog.unique_keys(session, found.table)):
        names = ", ".join(map(sql.quote, columns))
        raise Invalid(
            f"{table} has no unique index on ({names}), {_MANY}. If those are unique, run: CREATE "
            f"UNIQUE INDEX {'CONCURRENTLY ' * (found.kind != 'p')}ON {table} ({names}). If not, "
            f"make {table} the source, and look this one up from there"
        )
