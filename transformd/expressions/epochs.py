"""Times that are held as a count since 1970: in a number, or at the head of a version 7 UUID."""

from decimal import Decimal
from typing import Literal, cast, get_args

import sqlalchemy as sa

from transformd import sql
from transformd.sql import Expr
from transformd.time.instants import interval_sql

EpochFormat = Literal["epoch_millis", "epoch_second", "epoch_micros", "epoch_nanos", "uuid_v7"]
PER_SECOND: dict[EpochFormat, int] = {
    "epoch_second": 1,
    "epoch_millis": 10**3,
    "epoch_micros": 10**6,
    "epoch_nanos": 10**9,
    "uuid_v7": 10**3,
}
CHOICES = "format: epoch_second, epoch_millis, epoch_micros or epoch_nanos, or for a uuid, uuid_v7"

_FIRST_SECOND, _LAST_SECOND = -(10**11), 10**12
_CLAMPED = "CASE WHEN {0} < {1} THEN {1} WHEN {0} > {2} THEN {2} ELSE {0} END"
_UUID_MILLIS = "CAST(CAST('x' || encode(substr(uuid_send({}), 1, 6), 'hex') AS bit(48)) AS bigint)"
_FIRST_UUID = "CAST(rpad(lpad(to_hex({}), 12, '0') || '7', 32, '0') AS uuid)"


def epoch_of(pattern: str | None) -> EpochFormat | None:
    """A `format` such as `epoch_millis` also says how a column holds times."""
    return cast(EpochFormat, pattern) if pattern in get_args(EpochFormat) else None


def fits(epoch: EpochFormat, base_type: str) -> bool:
    """Whether a column of this type can hold them so that its index serves."""
    return base_type in (("uuid",) if epoch == "uuid_v7" else ("int4", "int8"))


def is_v7(uuid: Expr) -> Expr:
    """Other versions have no time at their head."""
    return sql.template("(get_byte(uuid_send({}), 6) >> 4 = 7)", uuid)


def uuid_millis(uuid: Expr) -> Expr:
    return sql.template(_UUID_MILLIS, uuid)


def to_instant(native: Expr, epoch: EpochFormat) -> Expr:
    """Of an integer or a UUID whose time is in range."""
    count = uuid_millis(native) if epoch == "uuid_v7" else native
    # Floats would lose the fraction, so whole seconds and the rest are added apart.
    per_second = sql.literal(PER_SECOND[epoch])
    seconds = sa.func.to_timestamp(sql.op(count, "/", per_second))
    rest = sql.op(count, "%", per_second)
    if epoch == "epoch_nanos":
        rest = sa.func.floor(sql.op(sql.cast(rest, "float8"), "/", sql.literal(1000)))
    return seconds + rest * interval_sql(1 if PER_SECOND[epoch] > 1000 else 1000)


def to_native(instant: Expr, epoch: EpochFormat, *, round_up: bool) -> Expr:
    """A time beyond what the column can hold gives its least or greatest value."""
    exact = sql.template("extract(epoch FROM {})", instant) * sql.literal(PER_SECOND[epoch])
    count: Expr = sa.func.ceil(exact) if round_up else sa.func.floor(exact)
    if limits := {"epoch_nanos": (1 - 2**63, 2**63 - 1), "uuid_v7": (0, 2**48 - 1)}.get(epoch):
        count = sql.template(_CLAMPED, count, *map(sql.literal, limits))
    count = sql.cast(count, "bigint")
    return sql.template(_FIRST_UUID, count) if epoch == "uuid_v7" else count


def from_number(number: Expr, epoch: EpochFormat = "epoch_millis") -> Expr:
    """Of any kind of number. A time that is out of range is missing."""
    per_second, exact = PER_SECOND[epoch], sql.cast(number, "numeric")
    kept: EpochFormat = "epoch_micros" if per_second > 1000 else "epoch_millis"
    scale = sql.literal(Decimal(PER_SECOND[kept]) / per_second)
    time = to_instant(sql.cast(sa.func.floor(exact * scale), "bigint"), kept)
    low, high = (sql.literal(second * per_second) for second in (_FIRST_SECOND, _LAST_SECOND))
    return sa.case((number.between(low, high), time))
