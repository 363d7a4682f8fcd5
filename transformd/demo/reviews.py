"""A shop's reviews: half a day of history, and then a live stream with late rows and corrections."""

import threading
from collections.abc import Callable
from itertools import count

import psycopg

_TABLE = """
    CREATE TABLE reviews (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        created_at timestamptz NOT NULL,
        product text NOT NULL,
        stars int NOT NULL,
        verified boolean NOT NULL DEFAULT true
    );
    CREATE INDEX ON reviews (created_at);
    -- Reviews that a shop's outage has kept back. They arrive a minute's worth at a time.
    CREATE TABLE held_back (created_at timestamptz, product text, stars int);
    CREATE FUNCTION imagined(since timestamptz, until timestamptz) RETURNS SETOF held_back
    LANGUAGE sql AS $$
        SELECT t, (ARRAY['kettle', 'lamp', 'blender', 'toaster', 'radio', 'fan'])[1 + p],
               greatest(1, least(5, round(4.6 - 0.45 * p + 2.4 * (random() - 0.5))))::int
        FROM (SELECT t, floor(6 * random() ^ 1.6)::int AS p
              FROM generate_series(since + '125 ms', until, '125 ms') t
              WHERE random() < 0.5 + 0.15 * sin(extract(epoch FROM t) / 700)) moments
    $$
"""
_HISTORY = """
    WITH made AS (
        SELECT *, created_at BETWEEN now() - interval '52 min' AND now() - interval '36 min'
                  AND random() < 0.75 AS is_held
        FROM imagined(now() - interval '12 hours', now())
    ), held AS (INSERT INTO held_back SELECT created_at, product, stars FROM made WHERE is_held)
    INSERT INTO reviews (created_at, product, stars)
    SELECT created_at, product, stars FROM made WHERE NOT is_held
"""
_NEW = """
    INSERT INTO reviews (created_at, product, stars)
    SELECT * FROM imagined(now() - interval '1 s', now())
"""
_LATE = """
    WITH released AS (
        DELETE FROM held_back
        WHERE created_at < (SELECT date_trunc('minute', min(created_at)) + '1 min' FROM held_back)
        RETURNING *
    ) INSERT INTO reviews (created_at, product, stars) SELECT * FROM released
"""
_SPAM = """
    INSERT INTO reviews (created_at, product, stars, verified)
    SELECT (SELECT date_trunc('minute', now() - (5 + 25 * random()) * interval '1 min')), 'kettle', 1, false
    FROM generate_series(1, 80)
"""
_MODERATION = "DELETE FROM reviews WHERE NOT verified AND created_at > now() - interval '1 hour'"
_SECOND_THOUGHTS = """
    UPDATE reviews SET stars = stars + 1
    WHERE stars < 5 AND verified AND created_at >= now() - interval '71 min'
      AND created_at < now() - interval '70 min' AND product = 'lamp'
"""
# Every so many seconds, from which second on, and what to tell of it.
_EVENTS = (
    (1, 0, _NEW, ""),
    (8, 3, _LATE, "{} reviews arrive late, after an outage"),
    (40, 10, _SPAM, "{} fake reviews arrive, backdated"),
    (40, 26, _MODERATION, "a moderator deletes {} fake reviews"),
    (60, 18, _SECOND_THOUGHTS, "{} old reviews are corrected"),
)


def create(url: str) -> None:
    with psycopg.connect(url, autocommit=True) as connection:
        for statement in (_TABLE, _HISTORY, "ANALYZE reviews"):
            connection.execute(statement)


def stream(url: str, stopping: threading.Event, tell: Callable[[str], None]) -> None:
    """Users are invited to break the table, so a failure only pauses the stream."""
    seconds, is_paused = count(), False
    while not stopping.is_set():
        try:
            with psycopg.connect(url, autocommit=True) as connection:
                while not stopping.is_set():
                    _play(connection, next(seconds), tell)
                    if is_paused:
                        tell("reviews arrive again")
                    is_paused = False
                    stopping.wait(1)
        except psycopg.Error as error:
            if not (is_paused or stopping.is_set()):
                tell(f"no reviews arrive for now: {error.diag.message_primary or error}")
            is_paused = True
            stopping.wait(1)


def _play(connection: psycopg.Connection, second: int, tell: Callable[[str], None]) -> None:
    for period, phase, statement, news in _EVENTS:
        rows = connection.execute(statement).rowcount if second % period == phase else 0
        if rows and news:
            tell(news.format(rows))
