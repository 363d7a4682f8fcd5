"""The status view follows the daemons' heartbeat, and SQL can merge sketches.

No table or column is added. If our schema is published, either would stop every subscriber.
"""

from pathlib import Path

from alembic import op

revision = "0002"
down_revision = "0001"

# Replaced in place, so that grants on it and views over it stay. `store/heartbeat.py` has the row.
STATUS = """
CREATE OR REPLACE VIEW transformd.status AS
WITH heartbeat AS MATERIALIZED (
    SELECT url::jsonb AS signs FROM transformd.remote_destinations WHERE id = '#heartbeat'
)
SELECT d.id,
       CASE WHEN d.is_stopped THEN 'stopped' WHEN i.has_failed THEN 'failed' ELSE p.state END AS state,
       CASE WHEN i.is_red THEN 'red'
            WHEN NOT i.is_red THEN 'yellow'
            WHEN h.overdue_at < now() AND NOT d.is_stopped AND p.state <> 'stopped' THEN 'yellow'
            ELSE 'green' END AS health,
       p.complete_until,
       CASE WHEN h.verified_at > p.verified_at THEN h.verified_at ELSE p.verified_at END AS verified_at,
       p.sealed_before
FROM transformd.definitions d
JOIN transformd.progress p ON p.transform = d.number
CROSS JOIN LATERAL (
    SELECT bool_or(health = 'red') AS is_red, bool_or(kind = 'failure' AND health = 'red') AS has_failed
    FROM transformd.issues WHERE transform = d.number AND expires_at > now()
) i
LEFT JOIN (
    SELECT key AS id, to_timestamp((value ->> 0)::float8) AS overdue_at,
           to_timestamp((value ->> 1)::float8) AS verified_at
    FROM heartbeat, jsonb_each(signs)
) h ON h.id = d.id
"""


def upgrade() -> None:
    op.execute(STATUS)
    functions = Path(__file__).with_name("0002_sketches.sql").read_text()
    op.get_bind().exec_driver_sql(functions, execution_options={"no_parameters": True})
