"""Definitions, progress, issues, builds, runs and the status view."""

from alembic import op

revision = "0001"
down_revision = None

# Every table has a primary key, which a publication FOR ALL TABLES needs for updates.
STATEMENTS = """
CREATE TABLE transformd.definitions (
    number integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id text NOT NULL UNIQUE,
    revision bigint NOT NULL,
    config json NOT NULL,
    refused_config json,
    layout json NOT NULL,
    is_stopped boolean NOT NULL DEFAULT false
);
CREATE TABLE transformd.progress (
    transform integer PRIMARY KEY REFERENCES transformd.definitions ON DELETE CASCADE,
    state text NOT NULL,
    complete_until timestamptz,
    verified_at timestamptz,
    sealed_before timestamptz,
    detail json NOT NULL
) WITH (fillfactor = 30);
CREATE TABLE transformd.issues (
    transform integer REFERENCES transformd.definitions ON DELETE CASCADE,
    kind text,
    health text NOT NULL CHECK (health IN ('yellow', 'red')),
    message text NOT NULL,
    since timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL DEFAULT 'infinity',
    PRIMARY KEY (transform, kind)
);
CREATE TABLE transformd.built (
    transform integer REFERENCES transformd.definitions ON DELETE CASCADE,
    buckets tstzrange,
    snapshot text,
    statistics json,
    PRIMARY KEY (transform, buckets),
    EXCLUDE USING gist (int4range(transform, transform, '[]') WITH &&, buckets WITH &&)
);
CREATE TABLE transformd.runs (
    transform integer REFERENCES transformd.definitions ON DELETE CASCADE,
    number bigint GENERATED ALWAYS AS IDENTITY,
    kind text NOT NULL,
    checkpoint bigint NOT NULL,
    started_at timestamptz NOT NULL,
    duration_in_ms double precision NOT NULL,
    lower_bound timestamptz,
    upper_bound timestamptz,
    statistics json NOT NULL,
    error text,
    PRIMARY KEY (transform, number)
);
CREATE TABLE transformd.parent_changes (
    transform integer REFERENCES transformd.definitions ON DELETE CASCADE,
    number bigint GENERATED ALWAYS AS IDENTITY,
    buckets tstzmultirange NOT NULL,
    cells json,
    PRIMARY KEY (transform, number)
);
CREATE TABLE transformd.remote_destinations (
    id text PRIMARY KEY,
    url text NOT NULL
);
CREATE VIEW transformd.status AS
SELECT d.id,
       CASE WHEN d.is_stopped THEN 'stopped' WHEN i.has_failed THEN 'failed' ELSE p.state END AS state,
       CASE WHEN i.is_red THEN 'red' WHEN NOT i.is_red THEN 'yellow' ELSE 'green' END AS health,
       p.complete_until, p.verified_at, p.sealed_before
FROM transformd.definitions d
JOIN transformd.progress p ON p.transform = d.number
CROSS JOIN LATERAL (
    SELECT bool_or(health = 'red') AS is_red, bool_or(kind = 'failure' AND health = 'red') AS has_failed
    FROM transformd.issues WHERE transform = d.number AND expires_at > now()
) i
"""
# Lets a statement stop with a message of ours, on meeting data that it can't answer exactly from.
REFUSE = """
CREATE FUNCTION transformd.refuse(reason text) RETURNS boolean LANGUAGE plpgsql PARALLEL SAFE
AS $$ BEGIN RAISE USING ERRCODE = 'TD001', MESSAGE = reason; END $$
"""


def upgrade() -> None:
    for statement in STATEMENTS.split(";"):
        op.execute(statement)
    op.execute(REFUSE)
