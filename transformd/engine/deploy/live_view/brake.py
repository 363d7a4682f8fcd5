"""The brake, for a reader who comes before the checkpoint that would apply it.

A plain purge of the oldest rows is held. Any other loss that the brake might hold is an error, since
only the daemon can weigh it. `engine/retention/purge_watch.py` has the rules that this follows.
"""

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import ROW_COUNT
from transformd.compiler.live import backlog
from transformd.compiler.live.backlog import NO_TIMES, PROGRESS, time_at
from transformd.compiler.live.cells import GROWTH, HELD
from transformd.compiler.statement import marker
from transformd.engine.retention.purges import MOST_ROWS
from transformd.engine.storage.tables import Tables

_NOW = marker("now", "timestamptz")
# Once the brake holds, it only asks whether the purge has gone on from there.
_HELD_BEFORE = f"coalesce({time_at('brake,held,parts,-1,1')}, '-infinity')"
_WATCHED = (
    f"({marker('watched', 'tstzmultirange')} * tstzmultirange(tstzrange({_HELD_BEFORE}, NULL)))"
)
_BRAKE = f"({PROGRESS} -> 'brake')"
_IS_HOLDING = f"jsonb_array_length({_BRAKE} #> '{{held,parts}}') > 0"


def steps(tables: Tables, refusal: str, *, reads_raw_rows: bool) -> str:
    """For `LiveRows.query`. No cell is counted unless enough rows have gone to matter."""
    plan = tables.plan
    if not (plan.bucketing and plan.config.settings.brake and reads_raw_rows):
        return f"{HELD} AS (SELECT {NO_TIMES} AS buckets)"
    has_alibi = f"({_BRAKE} -> 'has_alibi') = 'true'"
    earlier = f"CASE WHEN {has_alibi} THEN 0 ELSE {_figure('lost_with_oldest')} END"
    may_reach_further = (
        f"had >= {MOST_ROWS} OR lost + {earlier} + {_figure('worn')} > {MOST_ROWS // 10}"
    )
    may_be_a_gap = (
        f"{_figure('gap_count')} > 0 AND "
        f"loss + greatest({_figure('lost')}, {_figure('rows_in_gaps')}) > {MOST_ROWS}"
    )
    patience = f"greatest({MOST_ROWS}, {_figure('lost')} / 10)"
    span = f"tstzrange({time_at('start', 'mark')}, {time_at('end', 'mark')})"
    mark = f"(mark ->> 'rows')::numeric, (SELECT coalesce(sum(has), 0) FROM _census WHERE bucket <@ {span})"
    time = plan.bucketing.column
    before_edge = time.within(
        sql.raw("_run.first"), sql.raw(f"coalesce(_run.edge, {backlog.LATEST})")
    )
    raw_rows = sql.render(sa.exists().select_from(plan.fields.relation).where(before_edge))
    last = "CASE WHEN edge IS NULL OR NOT is_thinned THEN emptied ELSE edge END"
    return f"""
        _census AS MATERIALIZED (
            SELECT bucket, had, had + coalesce(rows, 0) AS has, row_number() OVER (ORDER BY bucket) AS place,
                   sum(had) OVER (ORDER BY bucket) - had AS older
            FROM (SELECT bucket, sum({ROW_COUNT}) AS had FROM {tables.root.qualified}
                  WHERE bucket >= lower({_WATCHED}) AND bucket <@ {_WATCHED} GROUP BY 1) _stored
            LEFT JOIN {GROWTH} USING (bucket)
        ), _newest(is_marked, had, has) AS (
            SELECT false, sum(had), sum(has) FROM (
                SELECT *, sum(had) OVER (ORDER BY bucket DESC) - had AS later FROM _census
                WHERE place < (SELECT greatest(max(place), 2) FROM _census WHERE bucket < {_NOW})) _past
            WHERE later < (SELECT least(sum(had), {4 * MOST_ROWS}) / 20 FROM _census)
            UNION ALL SELECT true, {mark} FROM (SELECT {_BRAKE} -> 'newest') _marks(mark)
        ), _stretches(is_marked, place, first, had, has) AS (
            SELECT false, min(place), min(bucket), sum(had), sum(has) FROM _census GROUP BY floor(log(2, place))
            UNION ALL SELECT true, place, lower({span}), {mark}
            FROM jsonb_array_elements({_BRAKE} -> 'oldest') WITH ORDINALITY _marks(mark, place)
            WHERE NOT {has_alibi} AND {time_at("brake,marked_at")} > {_NOW} - interval '12 hours'
        ), _purged AS (
            SELECT is_marked, sum(old.had) AS had, sum(old.had - old.has) AS lost, min(spared) AS spared
            FROM (SELECT *, 1 - has / greatest(had, 1) AS share,
                         coalesce(sum(had) FILTER (WHERE first >= {time_at("brake,worn_before")}) OVER (
                             PARTITION BY is_marked ORDER BY place ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW
                         ), 0) AS spared
                  FROM _stretches) old JOIN _newest new USING (is_marked)
            WHERE share >= 0.001 AND (share >= 0.98 OR 4 * (1 - share) <= least(new.has / greatest(new.had, 1), 1)
                                      OR share * new.had > 10 * (greatest(new.had - new.has, 0) + 1))
            GROUP BY 1
        ), _run AS (
            SELECT edge, min(bucket) AS first, max(bucket) FILTER (WHERE is_before) AS emptied,
                   sum(had) FILTER (WHERE is_before) AS lost,
                   bool_or(has < had AND place = at_edge) AS is_thinned,
                   bool_or(has < had AND place = at_edge + 1 OR has < 0.9 * had AND place > at_edge) AS goes_on
            FROM (SELECT min(bucket), min(place) FROM _census WHERE has > 0) _edge(edge, at_edge),
                 _census, LATERAL (SELECT (bucket < edge) IS NOT FALSE AS is_before) _side
            GROUP BY 1
        ), {HELD} AS MATERIALIZED (
            SELECT CASE
                WHEN loss IS NULL OR NOT ({_is_enough(f"loss + {earlier}")} OR {may_be_a_gap}) THEN {NO_TIMES}
                WHEN CASE WHEN {_IS_HOLDING}
                    THEN NOT EXISTS (SELECT FROM _census WHERE has < had AND older <= {patience})
                    ELSE NOT EXISTS (
                        SELECT FROM _purged WHERE spared <= (loss + {_figure("lost")}) / 10
                        AND {_is_enough(f"{earlier} + CASE WHEN {may_reach_further} THEN loss ELSE lost END")}) END
                THEN CASE WHEN {may_be_a_gap} AND EXISTS (SELECT FROM _census WHERE has = 0)
                          THEN CASE WHEN {refusal} THEN {NO_TIMES} END ELSE {NO_TIMES} END
                ELSE coalesce((
                    SELECT {backlog.between("first", backlog.following(plan, last))} FROM _run
                    WHERE (lost > {MOST_ROWS} OR {_IS_HOLDING} AND (lost > 0 OR is_thinned))
                      AND goes_on IS NOT TRUE AND first >= {time_at("brake,emptied_before")}
                      AND NOT {raw_rows}), CASE WHEN {refusal} THEN {NO_TIMES} END)
                END AS buckets
            FROM (SELECT -sum(rows) AS loss FROM {GROWTH} WHERE rows < 0 AND bucket <@ {_WATCHED}) _loss
        )"""


def _is_enough(rows: str) -> str:
    """Whether a purge of so many rows could be held."""
    is_large = f"{rows} + {_figure('worn')} > {MOST_ROWS}"
    return f"({_IS_HOLDING} OR {is_large} OR {_figure('nights')} >= 2 AND {rows} >= 10)"


def _figure(name: str) -> str:
    return f"coalesce(({_BRAKE} ->> '{name}')::bigint, 0)"
