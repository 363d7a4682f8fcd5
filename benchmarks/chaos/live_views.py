"""Live views against plain SQL, in one statement and so in one snapshot."""

from benchmarks.chaos.subjects import JOINS, SUBJECTS, Child, Subject

NAMES = [name for name, subject in SUBJECTS.items() if subject.has_live_view]

# No mean lies at the edge of a step, so its last bits don't matter.
_LEVEL = "floor(level * 1e4 + pi())::bigint"
# Each value holds until the next one, or until its bucket ends. A bucket's first row also brings the
# value before it, from the bucket's start on.
_SERIES = """
    LEFT JOIN (
        SELECT bucket, k AS series, sum(CASE WHEN v >= former THEN v - former WHEN v < former THEN v END) AS rise,
               coalesce(sum(v * held + coalesce(former * led, 0)) / nullif(sum(held + led), 0), min(last)) AS level
        FROM (
            SELECT bucket, k, v, lag(v) OVER series AS former,
                   extract(epoch FROM least(coalesce(lead(ts) OVER series, ts), bucket + '{seconds} s') - ts) AS held,
                   CASE WHEN lag(ts) OVER series < bucket THEN extract(epoch FROM ts - bucket) ELSE 0 END AS led,
                   first_value(v) OVER (PARTITION BY k, bucket ORDER BY ts DESC, v DESC) AS last
            FROM source WHERE ts IS NOT NULL AND v IS NOT NULL WINDOW series AS (PARTITION BY k ORDER BY ts, v)
        ) points GROUP BY 1, 2
    ) series ON series.bucket = cells.bucket AND series IS NOT DISTINCT FROM k
"""


def differences(subject: Subject | Child) -> str:
    """A query with a row of text for each one."""
    first = subject
    while isinstance(first, Child):
        first = SUBJECTS[first.parent]
    key = ("families.k" if first.has_lookups else "ev.k") if subject.has_key else "NULL::text"
    # By what the view shows, what plain SQL gives.
    columns = {"bucket": "cells.bucket", "doc_count": "count", "total": "coalesce(sum, 0)"}
    columns |= {"k": "k"} if subject.has_key else {}
    columns |= {"most": "max"} if first.has_max else {}
    if first.has_series:
        columns |= {"rise": "coalesce(rise, 0)", _LEVEL: _LEVEL}
    return f"""
        WITH source AS (
            SELECT date_bin('{subject.seconds} s', ts, 'epoch') AS bucket, ts, {key} AS k, v FROM ev {JOINS}
        ), plain AS (
            SELECT {", ".join(columns.values())}
            FROM (SELECT bucket, k, count(*), sum(v), max(v) FROM source GROUP BY 1, 2) cells
            {_SERIES.format(seconds=subject.seconds) * first.has_series}
        ), shown AS (SELECT {", ".join(columns)} FROM {subject.id}_now)
        SELECT 'lacks ' || r::text FROM (TABLE plain EXCEPT ALL TABLE shown) r
        UNION ALL SELECT 'shows ' || r::text FROM (TABLE shown EXCEPT ALL TABLE plain) r
    """
