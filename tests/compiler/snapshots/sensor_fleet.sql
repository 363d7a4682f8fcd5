-- sensors_hourly_d6dc35473d2cc00a: create
--   k0: round 3600000000us fixed UTC 0("at") or none
--   k1: "sensor" or none
--   n: count()
--   s_517d93c32c55b000: segment rise(first 1("at" timestamptz, "id" number, "watt_hours" number))
--   s_4129b5b42ffb7644: segment linear(first 1("at" timestamptz, "id" number, "celsius" number))
CREATE TABLE "transformd"."sensors_hourly_d6dc35473d2cc00a" ("bucket" timestamptz, "id" bytea, "k1" text, "n" bigint,
    "s_517d93c32c55b000" numeric[], "s_4129b5b42ffb7644" numeric[], stale boolean NOT NULL, PRIMARY KEY (bucket, id))
    WITH (fillfactor = 90); CREATE INDEX IF NOT EXISTS "sensors_hourly_d6dc35473d2cc00a_series" ON
    "transformd"."sensors_hourly_d6dc35473d2cc00a" (id, bucket)

-- sensors_hourly_d6dc35473d2cc00a: read listed cells
SELECT "bucket", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN sha256(record_send(ROW(CAST("k1" AS
    text)))) ELSE record_send(ROW(CAST("k1" AS text))) END AS "id", "k1", "n", "s_517d93c32c55b000",
    "s_4129b5b42ffb7644", 1 AS "_sign"
FROM
(SELECT CAST("_grouped"."k1" AS text) AS "k1", "_grouped"."bucket" AS "bucket", "_grouped"."n" AS "n",
    "_grouped"."s_517d93c32c55b000" AS "s_517d93c32c55b000", "_grouped"."s_4129b5b42ffb7644" AS "s_4129b5b42ffb7644"
FROM unnest(CAST(:seek_buckets AS timestamptz[]), CAST(:seek_starts AS timestamptz[]), CAST(:seek_ends AS
    timestamptz[])) AS _seek(_bucket, _start, _end) JOIN LATERAL
(SELECT "readings"."sensor" AS "k1", "_seek"."_bucket" AS "bucket", CAST(count(*) AS bigint) AS "n", CAST(CASE WHEN
    (array_agg(CAST("readings"."watt_hours" AS numeric) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."watt_hours") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."watt_hours" IS NOT NULL) IS NOT NULL) THEN ARRAY[extract(epoch
FROM min(CASE WHEN ("readings"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "readings"."at" END) FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."watt_hours" IS NOT NULL)),
    (array_agg(CAST("readings"."watt_hours" AS numeric) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."watt_hours") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."watt_hours" IS NOT NULL))[1], extract(epoch
FROM max(CASE WHEN ("readings"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "readings"."at" END) FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."watt_hours" IS NOT NULL)),
    (array_agg(CAST("readings"."watt_hours" AS numeric) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."watt_hours") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."watt_hours" IS NOT
    NULL))[cardinality(array_agg(CAST("readings"."watt_hours" AS numeric) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."watt_hours") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."watt_hours" IS NOT NULL))],
(SELECT coalesce(sum(CASE WHEN "_step"."d" >= "_step"."b" THEN "_step"."d" - "_step"."b" WHEN "_step"."d" < "_step"."b"
    THEN "_step"."d" END), 0)
FROM
(SELECT unnest(array_agg(CAST("readings"."watt_hours" AS numeric) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."watt_hours") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."watt_hours" IS NOT NULL)) AS b,
    unnest((array_agg(CAST("readings"."watt_hours" AS numeric) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."watt_hours") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."watt_hours" IS NOT NULL))[2:]) AS d) _step)] END AS numeric[])
    AS "s_517d93c32c55b000", CAST(CASE WHEN (array_agg(CAST(CAST("readings"."celsius" AS text) AS numeric) ORDER BY CASE
    WHEN ("readings"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "readings"."at" END, "readings"."id", "readings"."celsius")
    FILTER (WHERE CASE WHEN ("readings"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "readings"."at" END IS NOT NULL AND "readings"."celsius" IS NOT
    NULL) IS NOT NULL) THEN ARRAY[extract(epoch
FROM min(CASE WHEN ("readings"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "readings"."at" END) FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."celsius" IS NOT NULL)),
    (array_agg(CAST(CAST("readings"."celsius" AS text) AS numeric) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."celsius") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."celsius" IS NOT NULL))[1], extract(epoch
FROM max(CASE WHEN ("readings"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "readings"."at" END) FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."celsius" IS NOT NULL)),
    (array_agg(CAST(CAST("readings"."celsius" AS text) AS numeric) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."celsius") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."celsius" IS NOT
    NULL))[cardinality(array_agg(CAST(CAST("readings"."celsius" AS text) AS numeric) ORDER BY CASE WHEN ("readings"."at"
    >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS
    timestamptz)) THEN "readings"."at" END, "readings"."id", "readings"."celsius") FILTER (WHERE CASE WHEN
    ("readings"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "readings"."at" END IS NOT NULL AND "readings"."celsius" IS NOT
    NULL))],
(SELECT coalesce(sum(CASE WHEN "_step"."c" > "_step"."a" THEN ("_step"."c" - "_step"."a") * ("_step"."b" + "_step"."d")
    * 0.5 END), 0)
FROM
(SELECT unnest(array_agg(extract(epoch
FROM CASE WHEN ("readings"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "readings"."at" END) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."celsius") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."celsius" IS NOT NULL)) AS a,
    unnest(array_agg(CAST(CAST("readings"."celsius" AS text) AS numeric) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."celsius") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."celsius" IS NOT NULL)) AS b, unnest((array_agg(extract(epoch
FROM CASE WHEN ("readings"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "readings"."at" END) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."celsius") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."celsius" IS NOT NULL))[2:]) AS c,
    unnest((array_agg(CAST(CAST("readings"."celsius" AS text) AS numeric) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."celsius") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."celsius" IS NOT NULL))[2:]) AS d) _step)] END AS numeric[]) AS
    "s_4129b5b42ffb7644"
FROM "public"."readings"
WHERE "readings"."at" >= "_seek"."_start" AND "readings"."at" < "_seek"."_end" AND (("readings"."sensor") =
    ANY(CAST(:k1_values AS text[])) OR CAST(:k1_null AS boolean) AND "readings"."sensor" IS NULL)
GROUP BY 1 LIMIT ALL OFFSET 0) AS _grouped ON true) AS _typed
WHERE ("bucket", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN sha256(record_send(ROW(CAST("k1" AS
    text)))) ELSE record_send(ROW(CAST("k1" AS text))) END) IN
(SELECT _listed._bucket, _listed._id
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id))

-- sensors_hourly_d6dc35473d2cc00a: merge
WITH _arriving AS
(SELECT "bucket", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN sha256(record_send(ROW(CAST("k1"
    AS text)))) ELSE record_send(ROW(CAST("k1" AS text))) END AS "id", "k1", "n", "s_517d93c32c55b000",
    "s_4129b5b42ffb7644", "_sign"
FROM
(SELECT CAST("_grouped"."k1" AS text) AS "k1", coalesce("_grouped"."bucket", CAST('-infinity' AS timestamptz)) AS
    "bucket", "_grouped"."_sign" AS "_sign", "_grouped"."n" AS "n", "_grouped"."s_517d93c32c55b000" AS
    "s_517d93c32c55b000", "_grouped"."s_4129b5b42ffb7644" AS "s_4129b5b42ffb7644"
FROM
(SELECT "readings"."sensor" AS "k1", "_origin" AS "bucket", "_sign" AS "_sign", CAST(count(*) AS bigint) AS "n",
    CAST(CASE WHEN (array_agg(CAST("readings"."watt_hours" AS numeric) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."watt_hours") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."watt_hours" IS NOT NULL) IS NOT NULL) THEN ARRAY[extract(epoch
FROM min(CASE WHEN ("readings"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "readings"."at" END) FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."watt_hours" IS NOT NULL)),
    (array_agg(CAST("readings"."watt_hours" AS numeric) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."watt_hours") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."watt_hours" IS NOT NULL))[1], extract(epoch
FROM max(CASE WHEN ("readings"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "readings"."at" END) FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."watt_hours" IS NOT NULL)),
    (array_agg(CAST("readings"."watt_hours" AS numeric) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."watt_hours") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."watt_hours" IS NOT
    NULL))[cardinality(array_agg(CAST("readings"."watt_hours" AS numeric) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."watt_hours") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."watt_hours" IS NOT NULL))],
(SELECT coalesce(sum(CASE WHEN "_step"."d" >= "_step"."b" THEN "_step"."d" - "_step"."b" WHEN "_step"."d" < "_step"."b"
    THEN "_step"."d" END), 0)
FROM
(SELECT unnest(array_agg(CAST("readings"."watt_hours" AS numeric) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."watt_hours") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."watt_hours" IS NOT NULL)) AS b,
    unnest((array_agg(CAST("readings"."watt_hours" AS numeric) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."watt_hours") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."watt_hours" IS NOT NULL))[2:]) AS d) _step)] END AS numeric[])
    AS "s_517d93c32c55b000", CAST(CASE WHEN (array_agg(CAST(CAST("readings"."celsius" AS text) AS numeric) ORDER BY CASE
    WHEN ("readings"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "readings"."at" END, "readings"."id", "readings"."celsius")
    FILTER (WHERE CASE WHEN ("readings"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "readings"."at" END IS NOT NULL AND "readings"."celsius" IS NOT
    NULL) IS NOT NULL) THEN ARRAY[extract(epoch
FROM min(CASE WHEN ("readings"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "readings"."at" END) FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."celsius" IS NOT NULL)),
    (array_agg(CAST(CAST("readings"."celsius" AS text) AS numeric) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."celsius") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."celsius" IS NOT NULL))[1], extract(epoch
FROM max(CASE WHEN ("readings"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "readings"."at" END) FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."celsius" IS NOT NULL)),
    (array_agg(CAST(CAST("readings"."celsius" AS text) AS numeric) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."celsius") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."celsius" IS NOT
    NULL))[cardinality(array_agg(CAST(CAST("readings"."celsius" AS text) AS numeric) ORDER BY CASE WHEN ("readings"."at"
    >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS
    timestamptz)) THEN "readings"."at" END, "readings"."id", "readings"."celsius") FILTER (WHERE CASE WHEN
    ("readings"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "readings"."at" END IS NOT NULL AND "readings"."celsius" IS NOT
    NULL))],
(SELECT coalesce(sum(CASE WHEN "_step"."c" > "_step"."a" THEN ("_step"."c" - "_step"."a") * ("_step"."b" + "_step"."d")
    * 0.5 END), 0)
FROM
(SELECT unnest(array_agg(extract(epoch
FROM CASE WHEN ("readings"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "readings"."at" END) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."celsius") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."celsius" IS NOT NULL)) AS a,
    unnest(array_agg(CAST(CAST("readings"."celsius" AS text) AS numeric) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."celsius") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."celsius" IS NOT NULL)) AS b, unnest((array_agg(extract(epoch
FROM CASE WHEN ("readings"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "readings"."at" END) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."celsius") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."celsius" IS NOT NULL))[2:]) AS c,
    unnest((array_agg(CAST(CAST("readings"."celsius" AS text) AS numeric) ORDER BY CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END, "readings"."id", "readings"."celsius") FILTER (WHERE CASE WHEN ("readings"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "readings"."at" END IS NOT NULL AND "readings"."celsius" IS NOT NULL))[2:]) AS d) _step)] END AS numeric[]) AS
    "s_4129b5b42ffb7644"
FROM
(SELECT "id" AS "_capture_0_log_1", "at" AS "_capture_0_log_2", "sensor" AS "_capture_0_log_3", "watt_hours" AS
    "_capture_0_log_4", "celsius" AS "_capture_0_log_5", "_sign", "_xid", "_logged_at", "_entry", "_kept", "_logged_in",
    coalesce(date_bin(CAST('1:00:00.000000' AS interval), CASE WHEN ("readings"."at" >= CAST('4713-01-01T00:00:00Z BC'
    AS timestamptz) AND "readings"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "readings"."at" END,
    CAST('0001-01-01T00:00:00Z' AS timestamptz)), CAST('-infinity' AS timestamptz)) AS "_origin"
FROM
(SELECT CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[1] AS timestamp with time zone) AS "at", CAST((CASE
    WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[2] AS double precision) AS "celsius", CAST((CASE WHEN ("_sign" > 0)
    THEN "new" ELSE "old" END)[3] AS bigint) AS "id", CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[4] AS
    text) AS "sensor", CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[5] AS bigint) AS "watt_hours", "_sign"
    AS "_sign", "xid" AS "_xid", "logged_at" AS "_logged_at", "capture_0_log"."ctid" AS "_entry", "new" IS NOT NULL AS
    "_kept", "member" AS "_logged_in"
FROM "transformd"."capture_0_log" JOIN unnest(CAST('{-1,1}' AS int[])) AS _images(_sign) ON true
WHERE CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END IS NOT NULL AND "buckets" IS NULL AND (xid >=
    pg_snapshot_xmax(CAST(:snapshot AS pg_snapshot)) OR xid = ANY(ARRAY(SELECT pg_snapshot_xip(CAST(:snapshot AS
    pg_snapshot))))) AND ('reader' = ANY(string_to_array(coalesce(old[0], new[0]), ','))) IS NOT FALSE AND CASE WHEN
    buckets IS NULL THEN old IS NULL OR new IS NULL OR old[1] IS DISTINCT
FROM new[1] OR old[2] IS DISTINCT
FROM new[2] OR old[3] IS DISTINCT
FROM new[3] OR old[4] IS DISTINCT
FROM new[4] OR old[5] IS DISTINCT
FROM new[5] ELSE coalesce(rows_kept, -1) < 0 OR rows_kept & 62 <> 0 END LIMIT ALL OFFSET 0) AS "readings" LIMIT ALL
    OFFSET 0) AS capture_0_log JOIN LATERAL
(SELECT "_capture_0_log_1" AS "id", "_capture_0_log_2" AS "at", "_capture_0_log_3" AS "sensor", "_capture_0_log_4" AS
    "watt_hours", "_capture_0_log_5" AS "celsius") AS "readings" ON true
WHERE (NOT ("readings"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "readings"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) OR "readings"."at" < CAST(:frontier AS timestamptz)) AND ("_origin" >
    CAST('-infinity' AS timestamptz) AND "_logged_at" - CASE WHEN (CAST(:formerly_aged AS timestamptz) > "_origin") THEN
    CAST(:former_age AS interval) ELSE (CAST(:ages AS interval[]))[width_bucket("_logged_at", CAST(:ages_from AS
    timestamptz[]))] END > "_origin") IS NOT true AND NOT (EXISTS
(SELECT *
FROM unnest(CAST(:built_ranges AS tstzmultirange[]), CAST(:built_snapshots AS pg_snapshot[])) AS _built(_range,
    _snapshot)
WHERE (("_origin") <@ ("_range")) AND pg_visible_in_snapshot("_xid", "_snapshot")))
GROUP BY 1, 2, 3 LIMIT ALL OFFSET 0) AS _grouped) AS _typed), _outcome AS
(SELECT "bucket" AS "bucket", "id" AS "id", "k1" AS "k1", CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) AS "n",
    CAST(CASE WHEN (min("s_517d93c32c55b000") IS NOT NULL AND count("s_517d93c32c55b000") FILTER (WHERE "_sign" < 0) <=
    0) THEN ((min("s_517d93c32c55b000"))[1:2] || (max(("s_517d93c32c55b000")[3:]))[1:2] ||
    sum(("s_517d93c32c55b000")[5]) +
(SELECT coalesce(sum(CASE WHEN "_step"."d" >= "_step"."b" THEN "_step"."d" - "_step"."b" WHEN "_step"."d" < "_step"."b"
    THEN "_step"."d" END), 0)
FROM
(SELECT unnest((array_agg(("s_517d93c32c55b000")[4] ORDER BY "s_517d93c32c55b000") FILTER (WHERE "s_517d93c32c55b000" IS
    NOT NULL))[1:]) AS b, unnest((array_agg(("s_517d93c32c55b000")[2] ORDER BY "s_517d93c32c55b000") FILTER (WHERE
    "s_517d93c32c55b000" IS NOT NULL))[2:]) AS d) _step)) END AS numeric[]) AS "s_517d93c32c55b000", CAST(CASE WHEN
    (min("s_4129b5b42ffb7644") IS NOT NULL AND count("s_4129b5b42ffb7644") FILTER (WHERE "_sign" < 0) <= 0) THEN
    ((min("s_4129b5b42ffb7644"))[1:2] || (max(("s_4129b5b42ffb7644")[3:]))[1:2] || sum(("s_4129b5b42ffb7644")[5]) +
(SELECT coalesce(sum(CASE WHEN "_step"."c" > "_step"."a" THEN ("_step"."c" - "_step"."a") * ("_step"."b" + "_step"."d")
    * 0.5 END), 0)
FROM
(SELECT unnest((array_agg(("s_4129b5b42ffb7644")[3] ORDER BY "s_4129b5b42ffb7644") FILTER (WHERE "s_4129b5b42ffb7644" IS
    NOT NULL))[1:]) AS a, unnest((array_agg(("s_4129b5b42ffb7644")[4] ORDER BY "s_4129b5b42ffb7644") FILTER (WHERE
    "s_4129b5b42ffb7644" IS NOT NULL))[1:]) AS b, unnest((array_agg(("s_4129b5b42ffb7644")[1] ORDER BY
    "s_4129b5b42ffb7644") FILTER (WHERE "s_4129b5b42ffb7644" IS NOT NULL))[2:]) AS c,
    unnest((array_agg(("s_4129b5b42ffb7644")[2] ORDER BY "s_4129b5b42ffb7644") FILTER (WHERE "s_4129b5b42ffb7644" IS NOT
    NULL))[2:]) AS d) _step)) END AS numeric[]) AS "s_4129b5b42ffb7644", CAST((CAST(coalesce(sum("n" * "_sign"), 0) AS
    bigint) < 0 OR CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) > 0 AND (count("s_517d93c32c55b000") FILTER (WHERE
    "_sign" < 0) > 0 OR EXISTS
(SELECT
FROM unnest((array_agg(("s_517d93c32c55b000")[3] ORDER BY "s_517d93c32c55b000") FILTER (WHERE "s_517d93c32c55b000" IS
    NOT NULL))[1:], (array_agg(("s_517d93c32c55b000")[1] ORDER BY "s_517d93c32c55b000") FILTER (WHERE
    "s_517d93c32c55b000" IS NOT NULL))[2:]) _gap(_from, _to)
WHERE _gap._to <= _gap._from) OR count("s_4129b5b42ffb7644") FILTER (WHERE "_sign" < 0) > 0 OR EXISTS
(SELECT
FROM unnest((array_agg(("s_4129b5b42ffb7644")[3] ORDER BY "s_4129b5b42ffb7644") FILTER (WHERE "s_4129b5b42ffb7644" IS
    NOT NULL))[1:], (array_agg(("s_4129b5b42ffb7644")[1] ORDER BY "s_4129b5b42ffb7644") FILTER (WHERE
    "s_4129b5b42ffb7644" IS NOT NULL))[2:]) _gap(_from, _to)
WHERE _gap._to <= _gap._from))) IS true AS boolean) AS "stale", CAST(max("_row") AS tid) AS "_row", CAST(false AS
    boolean) AS "_lost", CAST(sum(0 * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_malformed",
    CAST(sum("_parts"."n" * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_growth"
FROM
(SELECT "bucket", "id", "k1", "n", "s_517d93c32c55b000", "s_4129b5b42ffb7644", "_sign", false AS "_is_stored", CAST(NULL
    AS tid) AS "_row"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))
UNION ALL
SELECT _found.bucket AS bucket, _found.id AS id, _found.k1 AS k1, _found.n AS n, _found.s_517d93c32c55b000 AS
    s_517d93c32c55b000, _found.s_4129b5b42ffb7644 AS s_4129b5b42ffb7644, 1, true AS anon_1, _found.ctid AS ctid
FROM
(SELECT DISTINCT "bucket", "id"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))) AS _wanted JOIN LATERAL
(SELECT transformd.sensors_hourly_d6dc35473d2cc00a.bucket AS bucket, transformd.sensors_hourly_d6dc35473d2cc00a.id AS
    id, transformd.sensors_hourly_d6dc35473d2cc00a.k1 AS k1, transformd.sensors_hourly_d6dc35473d2cc00a.n AS n,
    transformd.sensors_hourly_d6dc35473d2cc00a.s_517d93c32c55b000 AS s_517d93c32c55b000,
    transformd.sensors_hourly_d6dc35473d2cc00a.s_4129b5b42ffb7644 AS s_4129b5b42ffb7644,
    transformd.sensors_hourly_d6dc35473d2cc00a.stale AS stale, transformd.sensors_hourly_d6dc35473d2cc00a.ctid AS ctid
FROM transformd.sensors_hourly_d6dc35473d2cc00a
WHERE transformd.sensors_hourly_d6dc35473d2cc00a.bucket = "_wanted"."bucket" AND
    transformd.sensors_hourly_d6dc35473d2cc00a.id = "_wanted"."id" LIMIT ALL OFFSET 0) AS _found ON true) AS _parts
GROUP BY 1, 2, 3), _added AS (INSERT INTO transformd.sensors_hourly_d6dc35473d2cc00a (bucket, id, k1, n,
    s_517d93c32c55b000, s_4129b5b42ffb7644, stale)
SELECT "bucket", "id", "k1", "n", "s_517d93c32c55b000", "s_4129b5b42ffb7644", "stale"
FROM _outcome
WHERE "_row" IS NULL AND "n" != 0), _updated AS (UPDATE transformd.sensors_hourly_d6dc35473d2cc00a SET n=_outcome."n",
    s_517d93c32c55b000=_outcome."s_517d93c32c55b000", s_4129b5b42ffb7644=_outcome."s_4129b5b42ffb7644",
    stale=_outcome."stale"
FROM _outcome
WHERE transformd.sensors_hourly_d6dc35473d2cc00a.ctid = _outcome."_row")
SELECT
(SELECT CAST(coalesce(sum("n"), 0) AS bigint) AS coalesce_1
FROM _arriving) AS anon_2,
(SELECT CAST(coalesce(sum(CASE WHEN (("bucket") <@ (CAST(:sealed AS tstzmultirange))) THEN "n" END), 0) AS bigint) AS
    coalesce_2
FROM _arriving) AS anon_3,
(SELECT CAST(coalesce(sum(_outcome."_malformed"), 0) AS bigint) AS coalesce_3
FROM _outcome) AS anon_4, ARRAY(SELECT DISTINCT _outcome."bucket"
FROM _outcome
WHERE _outcome."_lost") AS anon_5, ARRAY(SELECT DISTINCT _every.bucket
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id
FROM _outcome) AS _every) AS anon_6, ARRAY(SELECT _first.bucket
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id
FROM _outcome LIMIT 20001) AS _first) AS anon_7, ARRAY(SELECT _first.id
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id
FROM _outcome LIMIT 20001) AS _first) AS anon_8, ARRAY(SELECT DISTINCT _every.bucket
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k1" AS text)] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale") AS _every) AS anon_9, ARRAY(SELECT _first.bucket
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k1" AS text)] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_10, ARRAY(SELECT _first.id
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k1" AS text)] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_11, ARRAY(SELECT to_json(_first.keys) AS to_json_1
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k1" AS text)] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_12, ARRAY(SELECT ROW(_outcome."bucket",
    CAST(coalesce(sum(_outcome."_growth"), 0) AS bigint)) AS anon_14
FROM _outcome
GROUP BY _outcome."bucket") AS anon_13, 0, 0, 0

-- sensors_hourly: publish
WITH _rows AS
(SELECT CAST(nullif("bucket", CAST('-infinity' AS timestamptz)) AS timestamptz) AS c0, CAST("k1" AS text) AS c1,
    CAST("n" AS bigint) AS c2, CAST(trim_scale(coalesce(("s_517d93c32c55b000")[5], 0) + coalesce(CASE WHEN
    ("s_517d93c32c55b000")[2] >= ("s_517d93c32c55b000")[7] THEN ("s_517d93c32c55b000")[2] - ("s_517d93c32c55b000")[7]
    WHEN ("s_517d93c32c55b000")[2] < ("s_517d93c32c55b000")[7] THEN ("s_517d93c32c55b000")[2] END, 0)) AS numeric) AS
    c3, CAST((SELECT CAST(CASE WHEN abs("_exact"."_mean") > CAST('1.7976931348623157e308' AS numeric) THEN
    ("_exact"."_mean") * CAST('Infinity' AS numeric) WHEN abs("_exact"."_mean") < CAST('5e-324' AS numeric) THEN 0 ELSE
    "_exact"."_mean" END AS float8)
FROM
(SELECT CASE WHEN ("_covered"."_end" > "_covered"."_start") THEN ((CASE WHEN (("s_4129b5b42ffb7644")[1] >
    "_covered"."_start") THEN ((("s_4129b5b42ffb7644")[1] - "_covered"."_start") * (((("_covered"."_start" +
    ("s_4129b5b42ffb7644")[1]) * 0.5 - ("s_4129b5b42ffb7644")[6]) * ("s_4129b5b42ffb7644")[2] +
    (("s_4129b5b42ffb7644")[1] - ("_covered"."_start" + ("s_4129b5b42ffb7644")[1]) * 0.5) * ("s_4129b5b42ffb7644")[7]) /
    (("s_4129b5b42ffb7644")[1] - ("s_4129b5b42ffb7644")[6]))) ELSE 0 END + ("s_4129b5b42ffb7644")[5] + CASE WHEN
    ("_covered"."_end" > ("s_4129b5b42ffb7644")[3]) THEN (("_covered"."_end" - ("s_4129b5b42ffb7644")[3]) *
    ((((("s_4129b5b42ffb7644")[3] + "_covered"."_end") * 0.5 - ("s_4129b5b42ffb7644")[3]) * ("s_4129b5b42ffb7644")[9] +
    (("s_4129b5b42ffb7644")[8] - (("s_4129b5b42ffb7644")[3] + "_covered"."_end") * 0.5) * ("s_4129b5b42ffb7644")[4]) /
    (("s_4129b5b42ffb7644")[8] - ("s_4129b5b42ffb7644")[3]))) ELSE 0 END) / ("_covered"."_end" - "_covered"."_start"))
    ELSE ("s_4129b5b42ffb7644")[4] END AS _mean
FROM
(SELECT CASE WHEN (("s_4129b5b42ffb7644")[6] IS NULL) THEN ("s_4129b5b42ffb7644")[1] ELSE greatest(extract(epoch
FROM "_bucket"."_start"), NULL) END AS _start, CASE WHEN (("s_4129b5b42ffb7644")[8] IS NULL) THEN
    ("s_4129b5b42ffb7644")[3] ELSE least(extract(epoch
FROM "_bucket"."_start" + CAST('1:00:00.000000' AS interval)), NULL) END AS _end
FROM
(SELECT date_bin(CAST('1:00:00.000000' AS interval), (to_timestamp(floor(("s_4129b5b42ffb7644")[1])) +
    (("s_4129b5b42ffb7644")[1] - floor(("s_4129b5b42ffb7644")[1])) * interval '1 s'), CAST('0001-01-01T00:00:00Z' AS
    timestamptz)) AS _start OFFSET 0) _bucket OFFSET 0) _covered OFFSET 0) _exact) AS double precision) AS c4, ("n" > 0)
    IS true AS "_keep", "bucket", "id", "n", "_cells0"."ctid" AS "_row"
FROM
(SELECT _found.bucket AS bucket, _found.id AS id, _found.k1 AS k1, _found.n AS n, _found.s_517d93c32c55b000 AS
    s_517d93c32c55b000, _found.s_4129b5b42ffb7644 AS s_4129b5b42ffb7644, _found.stale AS stale, _found.ctid AS ctid
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id) JOIN LATERAL
(SELECT transformd.sensors_hourly_d6dc35473d2cc00a.bucket AS bucket, transformd.sensors_hourly_d6dc35473d2cc00a.id AS
    id, transformd.sensors_hourly_d6dc35473d2cc00a.k1 AS k1, transformd.sensors_hourly_d6dc35473d2cc00a.n AS n,
    transformd.sensors_hourly_d6dc35473d2cc00a.s_517d93c32c55b000 AS s_517d93c32c55b000,
    transformd.sensors_hourly_d6dc35473d2cc00a.s_4129b5b42ffb7644 AS s_4129b5b42ffb7644,
    transformd.sensors_hourly_d6dc35473d2cc00a.stale AS stale, transformd.sensors_hourly_d6dc35473d2cc00a.ctid AS ctid
FROM transformd.sensors_hourly_d6dc35473d2cc00a
WHERE transformd.sensors_hourly_d6dc35473d2cc00a.bucket = _listed._bucket AND
    transformd.sensors_hourly_d6dc35473d2cc00a.id = _listed._id LIMIT ALL OFFSET 0) AS _found ON true) AS _cells0),
    _written AS (INSERT INTO "public"."sensors_hourly" AS _dest ("hour", "sensor", "doc_count", "energy", "celsius")
SELECT "c0", "c1", "c2", "c3", "c4"
FROM _rows
WHERE "_keep"
ON CONFLICT ("hour", "sensor") DO UPDATE SET "doc_count" = "excluded"."doc_count", "energy" = "excluded"."energy",
    "celsius" = "excluded"."celsius"
WHERE "excluded"."doc_count" IS DISTINCT
FROM "_dest"."doc_count" OR "excluded"."energy" IS DISTINCT
FROM "_dest"."energy" OR "excluded"."celsius" IS DISTINCT
FROM "_dest"."celsius" AND (greatest(abs("excluded"."celsius"), abs("_dest"."celsius"), CAST('1e-290' AS float8)) <
    CAST('1e+307' AS float8) AND abs("excluded"."celsius" - "_dest"."celsius") <= greatest(abs("excluded"."celsius"),
    abs("_dest"."celsius"), CAST('1e-290' AS float8)) * 0) IS NOT true RETURNING 1)
SELECT
(SELECT count(*) AS count_1
FROM _written) AS anon_1,
(SELECT count(*) AS count_2
FROM _rows
WHERE NOT "_keep") AS anon_2

-- sensors_daily_5b104b08ecc25555: create
--   k0: round 86400000000us fixed UTC 0("at") or none
--   k1: "sensor" or none
--   n: count()
--   s_517d93c32c55b000: segment rise(first 1("at" timestamptz, "id" number, "watt_hours" number))
--   s_4129b5b42ffb7644: segment linear(first 1("at" timestamptz, "id" number, "celsius" number))
CREATE TABLE "transformd"."sensors_daily_5b104b08ecc25555" ("bucket" timestamptz, "id" bytea, "k1" text, "n" bigint,
    "s_517d93c32c55b000" numeric[], "s_4129b5b42ffb7644" numeric[], stale boolean NOT NULL, PRIMARY KEY (bucket, id))
    WITH (fillfactor = 90)

-- sensors_daily_5b104b08ecc25555: read listed cells
SELECT "bucket", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN sha256(record_send(ROW(CAST("k1" AS
    text)))) ELSE record_send(ROW(CAST("k1" AS text))) END AS "id", "k1", "n", "s_517d93c32c55b000",
    "s_4129b5b42ffb7644", 1 AS "_sign"
FROM
(SELECT CAST("_grouped"."k1" AS text) AS "k1", "_grouped"."bucket" AS "bucket", "_grouped"."n" AS "n",
    "_grouped"."s_517d93c32c55b000" AS "s_517d93c32c55b000", "_grouped"."s_4129b5b42ffb7644" AS "s_4129b5b42ffb7644"
FROM unnest(CAST(:seek_buckets AS timestamptz[]), CAST(:seek_starts AS timestamptz[]), CAST(:seek_ends AS
    timestamptz[])) AS _seek(_bucket, _start, _end) JOIN LATERAL
(SELECT "k1" AS "k1", "_seek"."_bucket" AS "bucket", CAST(coalesce(sum("n"), 0) AS bigint) AS "n", CAST(CASE WHEN (CASE
    WHEN (min("s_517d93c32c55b000") IS NOT NULL) THEN ((min("s_517d93c32c55b000"))[1:2] ||
    (max(("s_517d93c32c55b000")[3:]))[1:2] || sum(("s_517d93c32c55b000")[5]) +
(SELECT coalesce(sum(CASE WHEN "_step"."d" >= "_step"."b" THEN "_step"."d" - "_step"."b" WHEN "_step"."d" < "_step"."b"
    THEN "_step"."d" END), 0)
FROM
(SELECT unnest((array_agg(("s_517d93c32c55b000")[7] ORDER BY "s_517d93c32c55b000") FILTER (WHERE "s_517d93c32c55b000" IS
    NOT NULL))[2:]) AS b, unnest((array_agg(("s_517d93c32c55b000")[2] ORDER BY "s_517d93c32c55b000") FILTER (WHERE
    "s_517d93c32c55b000" IS NOT NULL))[2:]) AS d) _step)) END IS NOT NULL) THEN ((CASE WHEN (min("s_517d93c32c55b000")
    IS NOT NULL) THEN ((min("s_517d93c32c55b000"))[1:2] || (max(("s_517d93c32c55b000")[3:]))[1:2] ||
    sum(("s_517d93c32c55b000")[5]) +
(SELECT coalesce(sum(CASE WHEN "_step"."d" >= "_step"."b" THEN "_step"."d" - "_step"."b" WHEN "_step"."d" < "_step"."b"
    THEN "_step"."d" END), 0)
FROM
(SELECT unnest((array_agg(("s_517d93c32c55b000")[7] ORDER BY "s_517d93c32c55b000") FILTER (WHERE "s_517d93c32c55b000" IS
    NOT NULL))[2:]) AS b, unnest((array_agg(("s_517d93c32c55b000")[2] ORDER BY "s_517d93c32c55b000") FILTER (WHERE
    "s_517d93c32c55b000" IS NOT NULL))[2:]) AS d) _step)) END)[1:5] || coalesce((min("s_517d93c32c55b000"))[6:7],
    CAST('{NULL,NULL}' AS numeric[])) || coalesce((max(("s_517d93c32c55b000")[3:]))[6:], CAST('{NULL,NULL}' AS
    numeric[]))) END AS numeric[]) AS "s_517d93c32c55b000", CAST(CASE WHEN (CASE WHEN (min("s_4129b5b42ffb7644") IS NOT
    NULL) THEN ((min("s_4129b5b42ffb7644"))[1:2] || (max(("s_4129b5b42ffb7644")[3:]))[1:2] ||
    sum(("s_4129b5b42ffb7644")[5]) +
(SELECT coalesce(sum(CASE WHEN "_step"."c" > "_step"."a" THEN ("_step"."c" - "_step"."a") * ("_step"."b" + "_step"."d")
    * 0.5 END), 0)
FROM
(SELECT unnest((array_agg(("s_4129b5b42ffb7644")[6] ORDER BY "s_4129b5b42ffb7644") FILTER (WHERE "s_4129b5b42ffb7644" IS
    NOT NULL))[2:]) AS a, unnest((array_agg(("s_4129b5b42ffb7644")[7] ORDER BY "s_4129b5b42ffb7644") FILTER (WHERE
    "s_4129b5b42ffb7644" IS NOT NULL))[2:]) AS b, unnest((array_agg(("s_4129b5b42ffb7644")[1] ORDER BY
    "s_4129b5b42ffb7644") FILTER (WHERE "s_4129b5b42ffb7644" IS NOT NULL))[2:]) AS c,
    unnest((array_agg(("s_4129b5b42ffb7644")[2] ORDER BY "s_4129b5b42ffb7644") FILTER (WHERE "s_4129b5b42ffb7644" IS NOT
    NULL))[2:]) AS d) _step)) END IS NOT NULL) THEN ((CASE WHEN (min("s_4129b5b42ffb7644") IS NOT NULL) THEN
    ((min("s_4129b5b42ffb7644"))[1:2] || (max(("s_4129b5b42ffb7644")[3:]))[1:2] || sum(("s_4129b5b42ffb7644")[5]) +
(SELECT coalesce(sum(CASE WHEN "_step"."c" > "_step"."a" THEN ("_step"."c" - "_step"."a") * ("_step"."b" + "_step"."d")
    * 0.5 END), 0)
FROM
(SELECT unnest((array_agg(("s_4129b5b42ffb7644")[6] ORDER BY "s_4129b5b42ffb7644") FILTER (WHERE "s_4129b5b42ffb7644" IS
    NOT NULL))[2:]) AS a, unnest((array_agg(("s_4129b5b42ffb7644")[7] ORDER BY "s_4129b5b42ffb7644") FILTER (WHERE
    "s_4129b5b42ffb7644" IS NOT NULL))[2:]) AS b, unnest((array_agg(("s_4129b5b42ffb7644")[1] ORDER BY
    "s_4129b5b42ffb7644") FILTER (WHERE "s_4129b5b42ffb7644" IS NOT NULL))[2:]) AS c,
    unnest((array_agg(("s_4129b5b42ffb7644")[2] ORDER BY "s_4129b5b42ffb7644") FILTER (WHERE "s_4129b5b42ffb7644" IS NOT
    NULL))[2:]) AS d) _step)) END)[1:5] || coalesce((min("s_4129b5b42ffb7644"))[6:7], CAST('{NULL,NULL}' AS numeric[]))
    || coalesce((max(("s_4129b5b42ffb7644")[3:]))[6:], CAST('{NULL,NULL}' AS numeric[]))) END AS numeric[]) AS
    "s_4129b5b42ffb7644"
FROM
(SELECT "_stored_cells"."bucket" AS "_origin", "_stored_cells"."id" AS "_parent_id", "_stored_cells"."ctid" AS "_place",
    "_stored_cells"."k1" AS "k1", date_bin(CAST('24:00:00.000000' AS interval), nullif("_stored_cells"."bucket",
    CAST('-infinity' AS timestamptz)), CAST('0001-01-01T00:00:00Z' AS timestamptz)) AS "k0", "_stored_cells"."n" AS "n",
    "_stored_cells"."s_517d93c32c55b000" AS "s_517d93c32c55b000", "_stored_cells"."s_4129b5b42ffb7644" AS
    "s_4129b5b42ffb7644"
FROM transformd.sensors_hourly_d6dc35473d2cc00a AS _stored_cells
WHERE "_stored_cells"."n" > 0) AS _stored
WHERE "_parent_id" = ANY(CAST(:cell_ids AS bytea[])) AND "_origin" >= "_seek"."_start" AND "_origin" < "_seek"."_end"
    AND (("k1") = ANY(CAST(:k1_values AS text[])) OR CAST(:k1_null AS boolean) AND "k1" IS NULL)
GROUP BY 1 LIMIT ALL OFFSET 0) AS _grouped ON true) AS _typed
WHERE ("bucket", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN sha256(record_send(ROW(CAST("k1" AS
    text)))) ELSE record_send(ROW(CAST("k1" AS text))) END) IN
(SELECT _listed._bucket, _listed._id
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id))

-- sensors_daily_5b104b08ecc25555: merge
WITH _arriving AS
(SELECT "bucket", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN sha256(record_send(ROW(CAST("k1"
    AS text)))) ELSE record_send(ROW(CAST("k1" AS text))) END AS "id", "k1", "n", "s_517d93c32c55b000",
    "s_4129b5b42ffb7644", "_sign"
FROM
(SELECT coalesce(date_bin(CAST('24:00:00.000000' AS interval), nullif("_origin", CAST('-infinity' AS timestamptz)),
    CAST('0001-01-01T00:00:00Z' AS timestamptz)), CAST('-infinity' AS timestamptz)) AS "bucket", "_sign", CAST("k1" AS
    text) AS "k1", CAST("n" AS bigint) AS "n", CAST("s_517d93c32c55b000" AS numeric[]) AS "s_517d93c32c55b000",
    CAST("s_4129b5b42ffb7644" AS numeric[]) AS "s_4129b5b42ffb7644"
FROM
(SELECT "_stored_cells"."bucket" AS "_origin", "_stored_cells"."_sign" AS "_sign", "_stored_cells"."k1" AS "k1",
    date_bin(CAST('24:00:00.000000' AS interval), nullif("_stored_cells"."bucket", CAST('-infinity' AS timestamptz)),
    CAST('0001-01-01T00:00:00Z' AS timestamptz)) AS "k0", "_stored_cells"."n" AS "n",
    "_stored_cells"."s_517d93c32c55b000" AS "s_517d93c32c55b000", "_stored_cells"."s_4129b5b42ffb7644" AS
    "s_4129b5b42ffb7644"
FROM
(SELECT "bucket", "k1", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN
    sha256(record_send(ROW(CAST("k1" AS text)))) ELSE record_send(ROW(CAST("k1" AS text))) END AS "id", "_sign",
    CAST("_n" AS bigint) AS "n", CAST("_s_517d93c32c55b000" AS numeric[]) AS "s_517d93c32c55b000",
    CAST("_s_4129b5b42ffb7644" AS numeric[]) AS "s_4129b5b42ffb7644"
FROM json_to_recordset(CAST(:parts_d6dc35473d2cc00a AS json)) AS _noted(bucket timestamptz, k1 text, _sign int, _n text,
    _s_517d93c32c55b000 text, _s_4129b5b42ffb7644 text)) AS _stored_cells
WHERE "_stored_cells"."n" > 0) AS _stored) AS _typed), _outcome AS
(SELECT "bucket" AS "bucket", "id" AS "id", "k1" AS "k1", CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) AS "n",
    CAST(CASE WHEN (min("s_517d93c32c55b000") IS NOT NULL AND count("s_517d93c32c55b000") FILTER (WHERE "_sign" < 0) <=
    0) THEN ((min("s_517d93c32c55b000"))[1:2] || (max(("s_517d93c32c55b000")[3:]))[1:2] ||
    sum(("s_517d93c32c55b000")[5]) +
(SELECT coalesce(sum(CASE WHEN "_step"."d" >= "_step"."b" THEN "_step"."d" - "_step"."b" WHEN "_step"."d" < "_step"."b"
    THEN "_step"."d" END), 0)
FROM
(SELECT unnest((array_agg(("s_517d93c32c55b000")[4] ORDER BY "s_517d93c32c55b000") FILTER (WHERE "s_517d93c32c55b000" IS
    NOT NULL))[1:]) AS b, unnest((array_agg(("s_517d93c32c55b000")[2] ORDER BY "s_517d93c32c55b000") FILTER (WHERE
    "s_517d93c32c55b000" IS NOT NULL))[2:]) AS d) _step)) END AS numeric[]) AS "s_517d93c32c55b000", CAST(CASE WHEN
    (min("s_4129b5b42ffb7644") IS NOT NULL AND count("s_4129b5b42ffb7644") FILTER (WHERE "_sign" < 0) <= 0) THEN
    ((min("s_4129b5b42ffb7644"))[1:2] || (max(("s_4129b5b42ffb7644")[3:]))[1:2] || sum(("s_4129b5b42ffb7644")[5]) +
(SELECT coalesce(sum(CASE WHEN "_step"."c" > "_step"."a" THEN ("_step"."c" - "_step"."a") * ("_step"."b" + "_step"."d")
    * 0.5 END), 0)
FROM
(SELECT unnest((array_agg(("s_4129b5b42ffb7644")[3] ORDER BY "s_4129b5b42ffb7644") FILTER (WHERE "s_4129b5b42ffb7644" IS
    NOT NULL))[1:]) AS a, unnest((array_agg(("s_4129b5b42ffb7644")[4] ORDER BY "s_4129b5b42ffb7644") FILTER (WHERE
    "s_4129b5b42ffb7644" IS NOT NULL))[1:]) AS b, unnest((array_agg(("s_4129b5b42ffb7644")[1] ORDER BY
    "s_4129b5b42ffb7644") FILTER (WHERE "s_4129b5b42ffb7644" IS NOT NULL))[2:]) AS c,
    unnest((array_agg(("s_4129b5b42ffb7644")[2] ORDER BY "s_4129b5b42ffb7644") FILTER (WHERE "s_4129b5b42ffb7644" IS NOT
    NULL))[2:]) AS d) _step)) END AS numeric[]) AS "s_4129b5b42ffb7644", CAST((CAST(coalesce(sum("n" * "_sign"), 0) AS
    bigint) < 0 OR CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) > 0 AND (count("s_517d93c32c55b000") FILTER (WHERE
    "_sign" < 0) > 0 OR EXISTS
(SELECT
FROM unnest((array_agg(("s_517d93c32c55b000")[3] ORDER BY "s_517d93c32c55b000") FILTER (WHERE "s_517d93c32c55b000" IS
    NOT NULL))[1:], (array_agg(("s_517d93c32c55b000")[1] ORDER BY "s_517d93c32c55b000") FILTER (WHERE
    "s_517d93c32c55b000" IS NOT NULL))[2:]) _gap(_from, _to)
WHERE _gap._to <= _gap._from) OR count("s_4129b5b42ffb7644") FILTER (WHERE "_sign" < 0) > 0 OR EXISTS
(SELECT
FROM unnest((array_agg(("s_4129b5b42ffb7644")[3] ORDER BY "s_4129b5b42ffb7644") FILTER (WHERE "s_4129b5b42ffb7644" IS
    NOT NULL))[1:], (array_agg(("s_4129b5b42ffb7644")[1] ORDER BY "s_4129b5b42ffb7644") FILTER (WHERE
    "s_4129b5b42ffb7644" IS NOT NULL))[2:]) _gap(_from, _to)
WHERE _gap._to <= _gap._from))) IS true AS boolean) AS "stale", CAST(max("_row") AS tid) AS "_row", CAST(false AS
    boolean) AS "_lost", CAST(sum(0 * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_malformed",
    CAST(sum("_parts"."n" * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_growth"
FROM
(SELECT "bucket", "id", "k1", "n", "s_517d93c32c55b000", "s_4129b5b42ffb7644", "_sign", false AS "_is_stored", CAST(NULL
    AS tid) AS "_row"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))
UNION ALL
SELECT _found.bucket AS bucket, _found.id AS id, _found.k1 AS k1, _found.n AS n, _found.s_517d93c32c55b000 AS
    s_517d93c32c55b000, _found.s_4129b5b42ffb7644 AS s_4129b5b42ffb7644, 1, true AS anon_1, _found.ctid AS ctid
FROM
(SELECT DISTINCT "bucket", "id"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))) AS _wanted JOIN LATERAL
(SELECT transformd.sensors_daily_5b104b08ecc25555.bucket AS bucket, transformd.sensors_daily_5b104b08ecc25555.id AS id,
    transformd.sensors_daily_5b104b08ecc25555.k1 AS k1, transformd.sensors_daily_5b104b08ecc25555.n AS n,
    transformd.sensors_daily_5b104b08ecc25555.s_517d93c32c55b000 AS s_517d93c32c55b000,
    transformd.sensors_daily_5b104b08ecc25555.s_4129b5b42ffb7644 AS s_4129b5b42ffb7644,
    transformd.sensors_daily_5b104b08ecc25555.stale AS stale, transformd.sensors_daily_5b104b08ecc25555.ctid AS ctid
FROM transformd.sensors_daily_5b104b08ecc25555
WHERE transformd.sensors_daily_5b104b08ecc25555.bucket = "_wanted"."bucket" AND
    transformd.sensors_daily_5b104b08ecc25555.id = "_wanted"."id" LIMIT ALL OFFSET 0) AS _found ON true) AS _parts
GROUP BY 1, 2, 3), _added AS (INSERT INTO transformd.sensors_daily_5b104b08ecc25555 (bucket, id, k1, n,
    s_517d93c32c55b000, s_4129b5b42ffb7644, stale)
SELECT "bucket", "id", "k1", "n", "s_517d93c32c55b000", "s_4129b5b42ffb7644", "stale"
FROM _outcome
WHERE "_row" IS NULL AND "n" != 0), _updated AS (UPDATE transformd.sensors_daily_5b104b08ecc25555 SET n=_outcome."n",
    s_517d93c32c55b000=_outcome."s_517d93c32c55b000", s_4129b5b42ffb7644=_outcome."s_4129b5b42ffb7644",
    stale=_outcome."stale"
FROM _outcome
WHERE transformd.sensors_daily_5b104b08ecc25555.ctid = _outcome."_row")
SELECT
(SELECT CAST(coalesce(sum("n"), 0) AS bigint) AS coalesce_1
FROM _arriving) AS anon_2,
(SELECT CAST(coalesce(sum(CASE WHEN (("bucket") <@ (CAST(:sealed AS tstzmultirange))) THEN "n" END), 0) AS bigint) AS
    coalesce_2
FROM _arriving) AS anon_3,
(SELECT CAST(coalesce(sum(_outcome."_malformed"), 0) AS bigint) AS coalesce_3
FROM _outcome) AS anon_4, ARRAY(SELECT DISTINCT _outcome."bucket"
FROM _outcome
WHERE _outcome."_lost") AS anon_5, ARRAY(SELECT DISTINCT _every.bucket
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id
FROM _outcome) AS _every) AS anon_6, ARRAY(SELECT _first.bucket
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id
FROM _outcome LIMIT 20001) AS _first) AS anon_7, ARRAY(SELECT _first.id
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id
FROM _outcome LIMIT 20001) AS _first) AS anon_8, ARRAY(SELECT DISTINCT _every.bucket
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k1" AS text)] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale") AS _every) AS anon_9, ARRAY(SELECT _first.bucket
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k1" AS text)] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_10, ARRAY(SELECT _first.id
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k1" AS text)] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_11, ARRAY(SELECT to_json(_first.keys) AS to_json_1
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k1" AS text)] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_12, ARRAY(SELECT ROW(_outcome."bucket",
    CAST(coalesce(sum(_outcome."_growth"), 0) AS bigint)) AS anon_14
FROM _outcome
GROUP BY _outcome."bucket") AS anon_13, 0, 0, 0

-- sensors_daily: publish
WITH _rows AS
(SELECT CAST(nullif("bucket", CAST('-infinity' AS timestamptz)) AS timestamptz) AS c0, CAST("k1" AS text) AS c1,
    CAST("n" AS bigint) AS c2, CAST(trim_scale(coalesce(("s_517d93c32c55b000")[5], 0) + coalesce(CASE WHEN
    ("s_517d93c32c55b000")[2] >= ("s_517d93c32c55b000")[7] THEN ("s_517d93c32c55b000")[2] - ("s_517d93c32c55b000")[7]
    WHEN ("s_517d93c32c55b000")[2] < ("s_517d93c32c55b000")[7] THEN ("s_517d93c32c55b000")[2] END, 0)) AS numeric) AS
    c3, CAST((SELECT CAST(CASE WHEN abs("_exact"."_mean") > CAST('1.7976931348623157e308' AS numeric) THEN
    ("_exact"."_mean") * CAST('Infinity' AS numeric) WHEN abs("_exact"."_mean") < CAST('5e-324' AS numeric) THEN 0 ELSE
    "_exact"."_mean" END AS float8)
FROM
(SELECT CASE WHEN ("_covered"."_end" > "_covered"."_start") THEN ((CASE WHEN (("s_4129b5b42ffb7644")[1] >
    "_covered"."_start") THEN ((("s_4129b5b42ffb7644")[1] - "_covered"."_start") * (((("_covered"."_start" +
    ("s_4129b5b42ffb7644")[1]) * 0.5 - ("s_4129b5b42ffb7644")[6]) * ("s_4129b5b42ffb7644")[2] +
    (("s_4129b5b42ffb7644")[1] - ("_covered"."_start" + ("s_4129b5b42ffb7644")[1]) * 0.5) * ("s_4129b5b42ffb7644")[7]) /
    (("s_4129b5b42ffb7644")[1] - ("s_4129b5b42ffb7644")[6]))) ELSE 0 END + ("s_4129b5b42ffb7644")[5] + CASE WHEN
    ("_covered"."_end" > ("s_4129b5b42ffb7644")[3]) THEN (("_covered"."_end" - ("s_4129b5b42ffb7644")[3]) *
    ((((("s_4129b5b42ffb7644")[3] + "_covered"."_end") * 0.5 - ("s_4129b5b42ffb7644")[3]) * ("s_4129b5b42ffb7644")[9] +
    (("s_4129b5b42ffb7644")[8] - (("s_4129b5b42ffb7644")[3] + "_covered"."_end") * 0.5) * ("s_4129b5b42ffb7644")[4]) /
    (("s_4129b5b42ffb7644")[8] - ("s_4129b5b42ffb7644")[3]))) ELSE 0 END) / ("_covered"."_end" - "_covered"."_start"))
    ELSE ("s_4129b5b42ffb7644")[4] END AS _mean
FROM
(SELECT CASE WHEN (("s_4129b5b42ffb7644")[6] IS NULL) THEN ("s_4129b5b42ffb7644")[1] ELSE greatest(extract(epoch
FROM "_bucket"."_start"), NULL) END AS _start, CASE WHEN (("s_4129b5b42ffb7644")[8] IS NULL) THEN
    ("s_4129b5b42ffb7644")[3] ELSE least(extract(epoch
FROM "_bucket"."_start" + CAST('24:00:00.000000' AS interval)), NULL) END AS _end
FROM
(SELECT date_bin(CAST('24:00:00.000000' AS interval), (to_timestamp(floor(("s_4129b5b42ffb7644")[1])) +
    (("s_4129b5b42ffb7644")[1] - floor(("s_4129b5b42ffb7644")[1])) * interval '1 s'), CAST('0001-01-01T00:00:00Z' AS
    timestamptz)) AS _start OFFSET 0) _bucket OFFSET 0) _covered OFFSET 0) _exact) AS double precision) AS c4, ("n" > 0)
    IS true AS "_keep", "bucket", "id", "n", "_cells0"."ctid" AS "_row"
FROM
(SELECT _found.bucket AS bucket, _found.id AS id, _found.k1 AS k1, _found.n AS n, _found.s_517d93c32c55b000 AS
    s_517d93c32c55b000, _found.s_4129b5b42ffb7644 AS s_4129b5b42ffb7644, _found.stale AS stale, _found.ctid AS ctid
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id) JOIN LATERAL
(SELECT transformd.sensors_daily_5b104b08ecc25555.bucket AS bucket, transformd.sensors_daily_5b104b08ecc25555.id AS id,
    transformd.sensors_daily_5b104b08ecc25555.k1 AS k1, transformd.sensors_daily_5b104b08ecc25555.n AS n,
    transformd.sensors_daily_5b104b08ecc25555.s_517d93c32c55b000 AS s_517d93c32c55b000,
    transformd.sensors_daily_5b104b08ecc25555.s_4129b5b42ffb7644 AS s_4129b5b42ffb7644,
    transformd.sensors_daily_5b104b08ecc25555.stale AS stale, transformd.sensors_daily_5b104b08ecc25555.ctid AS ctid
FROM transformd.sensors_daily_5b104b08ecc25555
WHERE transformd.sensors_daily_5b104b08ecc25555.bucket = _listed._bucket AND
    transformd.sensors_daily_5b104b08ecc25555.id = _listed._id LIMIT ALL OFFSET 0) AS _found ON true) AS _cells0),
    _written AS (INSERT INTO "public"."sensors_daily" AS _dest ("day", "sensor", "doc_count", "energy", "celsius")
SELECT "c0", "c1", "c2", "c3", "c4"
FROM _rows
WHERE "_keep"
ON CONFLICT ("day", "sensor") DO UPDATE SET "doc_count" = "excluded"."doc_count", "energy" = "excluded"."energy",
    "celsius" = "excluded"."celsius"
WHERE "excluded"."doc_count" IS DISTINCT
FROM "_dest"."doc_count" OR "excluded"."energy" IS DISTINCT
FROM "_dest"."energy" OR "excluded"."celsius" IS DISTINCT
FROM "_dest"."celsius" AND (greatest(abs("excluded"."celsius"), abs("_dest"."celsius"), CAST('1e-290' AS float8)) <
    CAST('1e+307' AS float8) AND abs("excluded"."celsius" - "_dest"."celsius") <= greatest(abs("excluded"."celsius"),
    abs("_dest"."celsius"), CAST('1e-290' AS float8)) * 0) IS NOT true RETURNING 1)
SELECT
(SELECT count(*) AS count_1
FROM _written) AS anon_1,
(SELECT count(*) AS count_2
FROM _rows
WHERE NOT "_keep") AS anon_2

-- fleet_daily_b852e7f107242115: create
--   k0: round 86400000000us fixed UTC 0("at") or none
--   n: count()
--   s_517d93c32c55b000: segment rise(first 1("at" timestamptz, "id" number, "watt_hours" number))
CREATE TABLE "transformd"."fleet_daily_b852e7f107242115" ("bucket" timestamptz, "id" bytea, "n" bigint,
    "s_517d93c32c55b000" numeric[], stale boolean NOT NULL, PRIMARY KEY (bucket, id)) WITH (fillfactor = 90)

-- fleet_daily_b852e7f107242115: read listed cells
SELECT "bucket", CAST('' AS bytea) AS "id", "n", "s_517d93c32c55b000", 1 AS "_sign"
FROM
(SELECT "_grouped"."bucket" AS "bucket", "_grouped"."n" AS "n", "_grouped"."s_517d93c32c55b000" AS "s_517d93c32c55b000"
FROM unnest(CAST(:seek_buckets AS timestamptz[]), CAST(:seek_starts AS timestamptz[]), CAST(:seek_ends AS
    timestamptz[])) AS _seek(_bucket, _start, _end) JOIN LATERAL
(SELECT "_seek"."_bucket" AS "bucket", CAST(coalesce(sum("n"), 0) AS bigint) AS "n", CAST(CASE WHEN (CASE WHEN
    (min("s_517d93c32c55b000") IS NOT NULL) THEN ((min("s_517d93c32c55b000"))[1:2] ||
    (max(("s_517d93c32c55b000")[3:]))[1:2] || sum(("s_517d93c32c55b000")[5]) +
(SELECT coalesce(sum(CASE WHEN "_step"."d" >= "_step"."b" THEN "_step"."d" - "_step"."b" WHEN "_step"."d" < "_step"."b"
    THEN "_step"."d" END), 0)
FROM
(SELECT unnest((array_agg(("s_517d93c32c55b000")[7] ORDER BY "s_517d93c32c55b000") FILTER (WHERE "s_517d93c32c55b000" IS
    NOT NULL))[2:]) AS b, unnest((array_agg(("s_517d93c32c55b000")[2] ORDER BY "s_517d93c32c55b000") FILTER (WHERE
    "s_517d93c32c55b000" IS NOT NULL))[2:]) AS d) _step)) END IS NOT NULL) THEN ((CASE WHEN (min("s_517d93c32c55b000")
    IS NOT NULL) THEN ((min("s_517d93c32c55b000"))[1:2] || (max(("s_517d93c32c55b000")[3:]))[1:2] ||
    sum(("s_517d93c32c55b000")[5]) +
(SELECT coalesce(sum(CASE WHEN "_step"."d" >= "_step"."b" THEN "_step"."d" - "_step"."b" WHEN "_step"."d" < "_step"."b"
    THEN "_step"."d" END), 0)
FROM
(SELECT unnest((array_agg(("s_517d93c32c55b000")[7] ORDER BY "s_517d93c32c55b000") FILTER (WHERE "s_517d93c32c55b000" IS
    NOT NULL))[2:]) AS b, unnest((array_agg(("s_517d93c32c55b000")[2] ORDER BY "s_517d93c32c55b000") FILTER (WHERE
    "s_517d93c32c55b000" IS NOT NULL))[2:]) AS d) _step)) END)[1:5] || coalesce((min("s_517d93c32c55b000"))[6:7],
    CAST('{NULL,NULL}' AS numeric[])) || coalesce((max(("s_517d93c32c55b000")[3:]))[6:], CAST('{NULL,NULL}' AS
    numeric[]))) END AS numeric[]) AS "s_517d93c32c55b000"
FROM
(SELECT "_stored_cells"."bucket" AS "_origin", "_stored_cells"."id" AS "_parent_id", "_stored_cells"."ctid" AS "_place",
    nullif("_stored_cells"."bucket", CAST('-infinity' AS timestamptz)) AS "k0", "_stored_cells"."n" AS "n",
    "_stored_cells"."s_517d93c32c55b000" AS "s_517d93c32c55b000"
FROM transformd.sensors_daily_5b104b08ecc25555 AS _stored_cells
WHERE "_stored_cells"."n" > 0) AS _stored
WHERE "_origin" >= "_seek"."_start" AND "_origin" < "_seek"."_end" HAVING count(*) > 0 LIMIT ALL OFFSET 0) AS _grouped
    ON true) AS _typed
WHERE ("bucket", CAST('' AS bytea)) IN
(SELECT _listed._bucket, _listed._id
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id))

-- fleet_daily_b852e7f107242115: merge
WITH _arriving AS
(SELECT "bucket", CAST('' AS bytea) AS "id", "n", "s_517d93c32c55b000", "_sign"
FROM
(SELECT coalesce(date_bin(CAST('24:00:00.000000' AS interval), nullif("_origin", CAST('-infinity' AS timestamptz)),
    CAST('0001-01-01T00:00:00Z' AS timestamptz)), CAST('-infinity' AS timestamptz)) AS "bucket", "_sign", CAST("n" AS
    bigint) AS "n", CAST("s_517d93c32c55b000" AS numeric[]) AS "s_517d93c32c55b000"
FROM
(SELECT "_stored_cells"."bucket" AS "_origin", "_stored_cells"."_sign" AS "_sign", nullif("_stored_cells"."bucket",
    CAST('-infinity' AS timestamptz)) AS "k0", "_stored_cells"."n" AS "n", "_stored_cells"."s_517d93c32c55b000" AS
    "s_517d93c32c55b000"
FROM
(SELECT "bucket", "k1", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN
    sha256(record_send(ROW(CAST("k1" AS text)))) ELSE record_send(ROW(CAST("k1" AS text))) END AS "id", "_sign",
    CAST("_n" AS bigint) AS "n", CAST("_s_517d93c32c55b000" AS numeric[]) AS "s_517d93c32c55b000",
    CAST("_s_4129b5b42ffb7644" AS numeric[]) AS "s_4129b5b42ffb7644"
FROM json_to_recordset(CAST(:parts_5b104b08ecc25555 AS json)) AS _noted(bucket timestamptz, k1 text, _sign int, _n text,
    _s_517d93c32c55b000 text, _s_4129b5b42ffb7644 text)) AS _stored_cells
WHERE "_stored_cells"."n" > 0) AS _stored) AS _typed), _outcome AS
(SELECT "bucket" AS "bucket", "id" AS "id", CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) AS "n", CAST(CASE WHEN
    (min("s_517d93c32c55b000") IS NOT NULL AND count("s_517d93c32c55b000") FILTER (WHERE "_sign" < 0) <= 0) THEN
    ((min("s_517d93c32c55b000"))[1:2] || (max(("s_517d93c32c55b000")[3:]))[1:2] || sum(("s_517d93c32c55b000")[5]) +
(SELECT coalesce(sum(CASE WHEN "_step"."d" >= "_step"."b" THEN "_step"."d" - "_step"."b" WHEN "_step"."d" < "_step"."b"
    THEN "_step"."d" END), 0)
FROM
(SELECT unnest((array_agg(("s_517d93c32c55b000")[4] ORDER BY "s_517d93c32c55b000") FILTER (WHERE "s_517d93c32c55b000" IS
    NOT NULL))[1:]) AS b, unnest((array_agg(("s_517d93c32c55b000")[2] ORDER BY "s_517d93c32c55b000") FILTER (WHERE
    "s_517d93c32c55b000" IS NOT NULL))[2:]) AS d) _step)) END AS numeric[]) AS "s_517d93c32c55b000",
    CAST((CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) < 0 OR CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) > 0 AND
    (count("s_517d93c32c55b000") FILTER (WHERE "_sign" < 0) > 0 OR EXISTS
(SELECT
FROM unnest((array_agg(("s_517d93c32c55b000")[3] ORDER BY "s_517d93c32c55b000") FILTER (WHERE "s_517d93c32c55b000" IS
    NOT NULL))[1:], (array_agg(("s_517d93c32c55b000")[1] ORDER BY "s_517d93c32c55b000") FILTER (WHERE
    "s_517d93c32c55b000" IS NOT NULL))[2:]) _gap(_from, _to)
WHERE _gap._to <= _gap._from))) IS true AS boolean) AS "stale", CAST(max("_row") AS tid) AS "_row", CAST(false AS
    boolean) AS "_lost", CAST(sum(0 * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_malformed",
    CAST(sum("_parts"."n" * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_growth"
FROM
(SELECT "bucket", "id", "n", "s_517d93c32c55b000", "_sign", false AS "_is_stored", CAST(NULL AS tid) AS "_row"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))
UNION ALL
SELECT _found.bucket AS bucket, _found.id AS id, _found.n AS n, _found.s_517d93c32c55b000 AS s_517d93c32c55b000, 1, true
    AS anon_1, _found.ctid AS ctid
FROM
(SELECT DISTINCT "bucket", "id"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))) AS _wanted JOIN LATERAL
(SELECT transformd.fleet_daily_b852e7f107242115.bucket AS bucket, transformd.fleet_daily_b852e7f107242115.id AS id,
    transformd.fleet_daily_b852e7f107242115.n AS n, transformd.fleet_daily_b852e7f107242115.s_517d93c32c55b000 AS
    s_517d93c32c55b000, transformd.fleet_daily_b852e7f107242115.stale AS stale,
    transformd.fleet_daily_b852e7f107242115.ctid AS ctid
FROM transformd.fleet_daily_b852e7f107242115
WHERE transformd.fleet_daily_b852e7f107242115.bucket = "_wanted"."bucket" AND transformd.fleet_daily_b852e7f107242115.id
    = "_wanted"."id" LIMIT ALL OFFSET 0) AS _found ON true) AS _parts
GROUP BY 1, 2), _added AS (INSERT INTO transformd.fleet_daily_b852e7f107242115 (bucket, id, n, s_517d93c32c55b000,
    stale)
SELECT "bucket", "id", "n", "s_517d93c32c55b000", "stale"
FROM _outcome
WHERE "_row" IS NULL AND "n" != 0), _updated AS (UPDATE transformd.fleet_daily_b852e7f107242115 SET n=_outcome."n",
    s_517d93c32c55b000=_outcome."s_517d93c32c55b000", stale=_outcome."stale"
FROM _outcome
WHERE transformd.fleet_daily_b852e7f107242115.ctid = _outcome."_row")
SELECT
(SELECT CAST(coalesce(sum("n"), 0) AS bigint) AS coalesce_1
FROM _arriving) AS anon_2,
(SELECT CAST(coalesce(sum(CASE WHEN (("bucket") <@ (CAST(:sealed AS tstzmultirange))) THEN "n" END), 0) AS bigint) AS
    coalesce_2
FROM _arriving) AS anon_3,
(SELECT CAST(coalesce(sum(_outcome."_malformed"), 0) AS bigint) AS coalesce_3
FROM _outcome) AS anon_4, ARRAY(SELECT DISTINCT _outcome."bucket"
FROM _outcome
WHERE _outcome."_lost") AS anon_5, ARRAY(SELECT DISTINCT _every.bucket
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id
FROM _outcome) AS _every) AS anon_6, ARRAY(SELECT _first.bucket
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id
FROM _outcome LIMIT 20001) AS _first) AS anon_7, ARRAY(SELECT _first.id
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id
FROM _outcome LIMIT 20001) AS _first) AS anon_8, ARRAY(SELECT DISTINCT _every.bucket
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale") AS _every) AS anon_9, ARRAY(SELECT _first.bucket
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_10, ARRAY(SELECT _first.id
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_11, ARRAY(SELECT to_json(_first.keys) AS to_json_1
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_12, ARRAY(SELECT ROW(_outcome."bucket",
    CAST(coalesce(sum(_outcome."_growth"), 0) AS bigint)) AS anon_14
FROM _outcome
GROUP BY _outcome."bucket") AS anon_13, 0, 0, 0

-- fleet_daily: publish
WITH _rows AS
(SELECT CAST(nullif("bucket", CAST('-infinity' AS timestamptz)) AS timestamptz) AS c0, CAST("n" AS bigint) AS c1,
    CAST(trim_scale(coalesce(("s_517d93c32c55b000")[5], 0) + coalesce(CASE WHEN ("s_517d93c32c55b000")[2] >=
    ("s_517d93c32c55b000")[7] THEN ("s_517d93c32c55b000")[2] - ("s_517d93c32c55b000")[7] WHEN ("s_517d93c32c55b000")[2]
    < ("s_517d93c32c55b000")[7] THEN ("s_517d93c32c55b000")[2] END, 0)) AS numeric) AS c2, ("n" > 0) IS true AS "_keep",
    "bucket", "id", "n", "_cells0"."ctid" AS "_row"
FROM
(SELECT _found.bucket AS bucket, _found.id AS id, _found.n AS n, _found.s_517d93c32c55b000 AS s_517d93c32c55b000,
    _found.stale AS stale, _found.ctid AS ctid
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id) JOIN LATERAL
(SELECT transformd.fleet_daily_b852e7f107242115.bucket AS bucket, transformd.fleet_daily_b852e7f107242115.id AS id,
    transformd.fleet_daily_b852e7f107242115.n AS n, transformd.fleet_daily_b852e7f107242115.s_517d93c32c55b000 AS
    s_517d93c32c55b000, transformd.fleet_daily_b852e7f107242115.stale AS stale,
    transformd.fleet_daily_b852e7f107242115.ctid AS ctid
FROM transformd.fleet_daily_b852e7f107242115
WHERE transformd.fleet_daily_b852e7f107242115.bucket = _listed._bucket AND transformd.fleet_daily_b852e7f107242115.id =
    _listed._id LIMIT ALL OFFSET 0) AS _found ON true) AS _cells0), _written AS (INSERT INTO "public"."fleet_daily" AS
    _dest ("day", "doc_count", "energy")
SELECT "c0", "c1", "c2"
FROM _rows
WHERE "_keep"
ON CONFLICT ("day") DO UPDATE SET "doc_count" = "excluded"."doc_count", "energy" = "excluded"."energy"
WHERE "excluded"."doc_count" IS DISTINCT
FROM "_dest"."doc_count" OR "excluded"."energy" IS DISTINCT
FROM "_dest"."energy" RETURNING 1)
SELECT
(SELECT count(*) AS count_1
FROM _written) AS anon_1,
(SELECT count(*) AS count_2
FROM _rows
WHERE NOT "_keep") AS anon_2

