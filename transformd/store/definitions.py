"""Each transform's stored config, and what has been created for it."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field, TypeAdapter

from transformd import sql
from transformd.compiler.logged import Log
from transformd.compiler.plan import Plan
from transformd.compiler.statement import Statement
from transformd.config.models import TransformConfig
from transformd.errors import TransformdError
from transformd.expressions.types import Table
from transformd.options import validate
from transformd.store.connections import Session
from transformd.store.urls import without_password
from transformd.time.instants import FOREVER
from transformd.time.ranges import EVERYTHING, NOTHING, TIMELESS, Ranges


@dataclass
class StoredColumn:
    sql_type: str
    meaning: str
    is_key: bool = False
    formula: str = field(default="", compare=False)
    """A hash of its SQL, which no name of an aggregation is in. Another release may spell it otherwise."""


@dataclass
class Destination:
    schema: str
    name: str
    oid: int = 0
    columns: dict[str, StoredColumn] = field(default_factory=dict)
    """As the table has them, which lags the config while a new result is built."""
    long_keys: bool = False
    file: int | None = None
    """Its `relfilenode`, which `TRUNCATE` changes."""
    default_name: str | None = None
    """After a rename, the first id, which goes on naming the table unless the config names one."""
    readers: list[str] = field(default_factory=list)
    """The roles that `dest.readers` has admitted."""

    @property
    def qualified(self) -> str:
        return sql.quote(self.schema, self.name)


@dataclass
class Member:
    """A table that holds source rows: the source itself, or a partition or child of it."""

    fingerprint: Annotated[str, Field(alias="stamp")]
    """Changes whenever its rows may have changed without a trigger firing."""
    start: int
    end: int
    has_timeless: bool = False
    """Whether it may also hold rows with no time."""

    @property
    def file(self) -> str:
        """Its `relfilenode`, with which the stored fingerprint begins."""
        return self.fingerprint.split()[0]

    @property
    def times(self) -> Ranges:
        return Ranges.between(self.start, self.end) | (TIMELESS if self.has_timeless else NOTHING)


@dataclass
class SourceRecord:
    """The source as it was last seen."""

    fingerprint: Annotated[str, Field(alias="stamp")] = ""
    """Sums up the rest, so that each poll can compare it cheaply."""
    shape: str = ""
    """The columns in use, and anything else that bears on every row."""
    capture: str = ""
    """With triggers: it changes if they may have missed anything."""
    members: dict[int, Member] = field(default_factory=dict)
    log: Log | None = None
    """With triggers, unless they are those that 0.2.0 made for this transform alone."""
    others: dict[int, "SourceRecord"] = field(default_factory=dict)
    """Of the looked-up tables, by oid."""


@dataclass
class Removed:
    """What a cell table has of aggregations that were removed."""

    states: dict[str, str]
    """With their types."""
    frame: dict[str, str] = field(default_factory=dict)
    """Its other columns, if the whole table is out of use."""
    keys: list[str] = field(default_factory=list)
    """For such a table, the signatures of the transform's keys at that time."""


@dataclass
class Restraint:
    """Where a transform stays behind today's meaning of values. `Table` has the same fields."""

    edition: int
    single_keys: tuple[str, ...]


def _as_gap(stored: object) -> object:
    """0.2.0 stored the first bucket that has a state."""
    if not isinstance(stored, int):
        return stored
    return asdict(EVERYTHING if stored == FOREVER else Ranges.before(stored))


def _as_filling(stored: object) -> object:
    """0.2.0 stored the names alone."""
    return dict.fromkeys(stored, asdict(EVERYTHING)) if isinstance(stored, list) else stored


@dataclass
class Layout:
    token: str
    """In the names of what we create outside our own tables."""
    dest: Destination
    table: Table | None = None
    """With the next two, what compiling needs, so that it need not reach the source."""
    table_oid: int = 0
    compiled_at: int = 0
    meaning: str = ""
    """Which rows are grouped, and how."""
    formula: str = ""
    """The same, by `formula_of`."""
    tables: dict[str, dict[str, str]] = field(default_factory=dict)
    """The cell tables, with their columns' types."""
    columns: dict[str, StoredColumn] = field(default_factory=dict)
    """What the config calls for in the destination."""
    unfilled: Annotated[
        dict[str, Annotated[Ranges, BeforeValidator(_as_gap)]],
        Field(validation_alias=AliasChoices("unfilled", "filled_from")),
    ] = field(default_factory=dict)
    """By `table.column`: the sealed buckets that lack a state or key, as it was added after them.

    0.2.0 also named columns of the destination here.
    """
    filling: Annotated[dict[str, Ranges], BeforeValidator(_as_filling)] = field(
        default_factory=dict
    )
    """Likewise, the other buckets that lack one, until a build has filled them."""
    refilling: Ranges = NOTHING
    """The unfilled buckets that are yet to be searched for their rows."""
    removed: dict[str, Removed] = field(default_factory=dict)
    """By cell table."""
    unsealed_rows: dict[int, int] = field(default_factory=dict)
    """For buckets that were aged or held, but not sealed, when states were removed: their rows."""
    restraint: Restraint | None = None
    upgraded_at: int = 0
    """When a new edition last had its unsealed buckets read again."""
    is_published: bool = True
    """False while readers see an older definition's result."""
    source: SourceRecord = field(default_factory=SourceRecord)
    children: dict[str, int] = field(default_factory=dict)
    """The transforms that roll this one up: their numbers, by id."""
    follows: list[str] = field(default_factory=list)
    """The transforms whose destinations its `select` reads."""
    has_row_security: bool = False
    """Of the table at the top of its chain."""
    settings: dict[str, str] | None = None
    """Those of PostgreSQL that it keeps from its first run. 0.2.0 stored none."""

    @property
    def gaps(self) -> Ranges:
        """The buckets that lack any state or key that is in use."""
        paths = (f"{table}.{name}" for table, columns in self.tables.items() for name in columns)
        return Ranges.union(self.unfilled.get(path, NOTHING) for path in paths)

    @property
    def root_table(self) -> str:
        return sql.quote("transformd", next(iter(self.tables)))

    @contextmanager
    def restored_on_error(self) -> Iterator[None]:
        """For changes that commit with a transaction. It may be used again, and even saved."""
        before = deepcopy(self)
        try:
            yield
        except BaseException:
            vars(self).update(vars(before))
            raise

    def add_unfilled(self, name: str, buckets: Ranges) -> None:
        self.set_unfilled(name, self.unfilled.get(name, NOTHING) | buckets)

    def set_unfilled(self, name: str, buckets: Ranges) -> None:
        if buckets:
            self.unfilled[name] = buckets
        else:
            self.unfilled.pop(name, None)


@dataclass
class Definition:
    number: int
    revision: int
    config: TransformConfig
    layout: Layout
    refused: TransformConfig | None = None
    """A newer config, which would lose sealed history."""
    is_stopped: bool = False

    @property
    def prefix(self) -> str:
        return f"t{self.number}"

    @property
    def lock_table(self) -> str:
        """Empty. Unlike a row or advisory lock, locking it takes no snapshot."""
        return sql.quote("transformd", f"{self.prefix}_lock")

    def lock(self, mode: str = "EXCLUSIVE") -> str:
        """The statement that makes a transaction the transform's one writer."""
        return f"LOCK {self.lock_table} IN {mode} MODE"


_LAYOUT = TypeAdapter(Layout)
_COLUMNS = "number, revision, config::text, layout::text, refused_config::text, is_stopped"
_FIND = Statement.indexed(f"SELECT {_COLUMNS} FROM transformd.definitions WHERE id = %(id)s::text")
# `->` decodes every escape in a document, and the database's encoding may lack the character.
_PLAIN_CONFIG = r"regexp_replace(line.config::text, E'\\\\.', '', 'g')::json"
_LINEAGE = Statement.indexed(f"""
    WITH RECURSIVE line AS (
        SELECT d.*, 0 AS depth FROM transformd.definitions d WHERE id = %(id)s::text
        UNION ALL
        SELECT d.*, depth + 1
        FROM line JOIN transformd.definitions d ON d.id = {_PLAIN_CONFIG}->'source'->>'transform'
    ) CYCLE id SET is_repeat USING path
    SELECT {_COLUMNS} FROM line WHERE NOT is_repeat ORDER BY depth
    """)
_ALL = Statement(f"SELECT {_COLUMNS} FROM transformd.definitions ORDER BY id")
_IDS = Statement.indexed("SELECT id FROM transformd.definitions ORDER BY id")
_LOCK_ID = Statement.fixed(
    "SELECT pg_advisory_xact_lock(hashtextextended('transformd ' || %(id)s::text, 0))"
)
_INSERT = Statement.fixed("""
    INSERT INTO transformd.definitions (id, revision, config, layout)
    VALUES (%(id)s, 0, %(config)s::json, %(layout)s::json) RETURNING number
""")
_TABLES = Statement.fixed("""
    SELECT oid::regclass::text FROM pg_class
    WHERE relnamespace = 'transformd'::regnamespace AND relkind = 'r' AND starts_with(relname, %(prefix)s::text)
""")
_UPDATE = Statement.fixed("""
    UPDATE transformd.definitions
    SET revision = revision + 1, id = %(id)s, config = %(config)s::json, layout = %(layout)s::json,
        refused_config = %(refused)s::json, is_stopped = %(is_stopped)s::boolean
    WHERE number = %(number)s::int RETURNING revision
""")
_DELETE = Statement.fixed("DELETE FROM transformd.definitions WHERE number = %(number)s::int")


def without_secrets(config: TransformConfig) -> dict[str, Any]:
    written = config.written()
    for side in (written["source"], written.get("dest", {})):
        if "url" in side:
            side["url"] = without_password(side["url"])
    return written


def differ(config: TransformConfig, other: TransformConfig) -> bool:
    return without_secrets(config) != without_secrets(other)


def meaning_of(plan: Plan) -> str:
    """Which rows are grouped, and how."""
    selectors = [
        plan.meanings[name] for name, node in plan.nodes.items() if node.keeps() is not None
    ]
    return _digest(plan, selectors)


def formula_of(plan: Plan) -> str:
    """`meaning_of`, but the same if an aggregation that HAVING reads is renamed."""
    tests = (node.keeps() for node in plan.nodes.values())
    return _digest(plan, (sql.render(test) for test in tests if test is not None))


def _digest(plan: Plan, selectors: Iterable[object]) -> str:
    bucket = plan.bucketing.key.name if plan.bucketing else ""
    return sql.digest(plan.root.name, bucket, *(c.signature for c in plan.admitted), *selectors)


def find(session: Session, transform_id: str) -> Definition | None:
    rows = session.run(_FIND, {"id": transform_id}) if "\0" not in transform_id else []
    return _definition(*rows[0]) if rows else None


def locked(session: Session, known: Definition, mode: str = "EXCLUSIVE") -> Definition:
    """Take a transform's lock, and give its definition as it then is."""
    session.script(known.lock(mode))
    return find(session, known.config.id) or known


def lineage(session: Session, transform_id: str) -> list[Definition]:
    """A transform, its parent, and so on. They are shared with other callers, so change none."""
    rows = session.run(_LINEAGE, {"id": transform_id}) if "\0" not in transform_id else []
    return [_shared_definition(*row) for row in rows]


def every(session: Session) -> list[Definition]:
    return [_definition(*row) for row in session.run(_ALL)]


def ids(session: Session) -> list[str]:
    return [transform_id for (transform_id,) in session.run(_IDS)]


def lock_id(session: Session, transform_id: str) -> None:
    """Keep others from creating, changing or deleting this transform until the commit."""
    session.run(_LOCK_ID, {"id": transform_id})


def create(session: Session, config: TransformConfig, layout: Layout) -> Definition:
    definition = Definition(0, 0, config, layout)
    definition.number = session.value(_INSERT, _parameters(definition))
    # A dump of the schema alone brings back such tables, but not the row that they belong to.
    for (table,) in session.run(_TABLES, {"prefix": f"{definition.prefix}_"}):
        if session.run(Statement(f"SELECT FROM {table} LIMIT 1")):
            raise TransformdError(
                f"{table} holds a rollup's state, but transformd.definitions lacks its row; restore all "
                "of the schema transformd from one backup, or drop that table and the history in it"
            )
        session.script(f"DROP TABLE {table}")
    session.script(f"CREATE TABLE {definition.lock_table} ()")
    return definition


def save(session: Session, definition: Definition) -> None:
    definition.revision = session.value(_UPDATE, _parameters(definition))


def delete(session: Session, definition: Definition) -> None:
    session.run(_DELETE, {"number": definition.number})
    session.script(f"DROP TABLE {definition.lock_table}")


def _definition(
    number: int, revision: int, config: str, layout: str, refused: str | None, is_stopped: bool
) -> Definition:
    return Definition(
        number,
        revision,
        validate(TransformConfig, json.loads(config)),
        _LAYOUT.validate_json(layout),
        validate(TransformConfig, json.loads(refused)) if refused else None,
        is_stopped,
    )


_shared_definition = lru_cache(maxsize=64)(_definition)


def _parameters(definition: Definition) -> dict[str, str | int | None]:
    return {
        "number": definition.number,
        "id": definition.config.id,
        "config": json.dumps(without_secrets(definition.config)),
        "layout": _LAYOUT.dump_json(definition.layout, by_alias=True).decode(),
        "refused": json.dumps(without_secrets(definition.refused)) if definition.refused else None,
        "is_stopped": definition.is_stopped,
    }
