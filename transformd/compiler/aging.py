"""`source.retention` for a plan, and as a condition on the entries of the capture log."""

from collections.abc import Mapping

import sqlalchemy as sa

from transformd import sql
from transformd.compiler.logged import ORIGIN
from transformd.compiler.plan import Plan
from transformd.compiler.selection import times_text
from transformd.compiler.statement import Parameters, parameter
from transformd.compiler.storage import NO_BUCKET
from transformd.config.models import TransformConfig
from transformd.sql import Expr
from transformd.time.ages import Age
from transformd.time.instants import DAY, NO_TIME, interval_text, to_sql_text
from transformd.time.zones import MOST_AHEAD


def age_of(plan: Plan, config: TransformConfig) -> Age | None:
    """`config` may be an earlier one than the plan's."""
    if config.retention_span is None or plan.bucketing is None:
        return None
    span, time = config.retention_span, plan.bucketing.column
    if time.epoch or time.column.base_type == "timestamptz":
        return Age(span, time.lead)
    # A purge reads a `date` or a `timestamp` in its own session's zone.
    lead = MOST_AHEAD - (0 if time.is_date else min(time.zone.offsets[-2:]))
    length = time.lead + plan.bucketing.rounding.longest + time.lag
    leaves_a_bucket = span.longest - lead > length + config.delay
    return Age(span, time.lead + (lead if span.longest >= DAY and leaves_a_bucket else 0))


def has_aged() -> Expr:
    """Whether an entry came after its bucket was due to be sealed. A purge looks like this."""
    logged_at = sql.ref("_logged_at")
    step = sa.func.width_bucket(logged_at, parameter("ages_from", "timestamptz[]"))
    age = sa.case(
        (parameter("formerly_aged", "timestamptz") > ORIGIN, parameter("former_age", "interval")),
        else_=sql.item(parameter("ages", "interval[]"), step),
    )
    return sa.and_(ORIGIN > NO_BUCKET, logged_at - age > ORIGIN).is_(True)


def parameters(steps: Mapping[int, int], former: tuple[int, int] | None) -> Parameters:
    """For `has_aged`, from `Age.steps` and `Sealing.former_retention`."""
    return {
        "ages_from": times_text([NO_TIME, *list(steps)[1:]]),
        "ages": sql.array_text(map(interval_text, steps.values())),
        "formerly_aged": to_sql_text(former[0]) if former else None,
        "former_age": interval_text(former[1]) if former else None,
    }
