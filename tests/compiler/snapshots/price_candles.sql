-- price_candles_48e276d971c9bcc3: create
--   k0: round 60000000us fixed UTC 0("traded_at") or none
--   k1: "symbol" or none
--   n: count()
--   s_f3f7452942ab9bf1: first 1("traded_at" timestamptz, "id" number, "price" number)
--   s_ec9c0d9d4bf01d3e: first 1(has("traded_at") boolean desc, "traded_at" timestamptz desc, "id" number desc, "price" number desc)
--   s_49ceeee2b363580f: max("price")
--   s_c1bae1f272da985a: min("price")
--   s_7fbd7ae21a3b0aea: count("size")
--   s_0e3411e826959c14: sum("size")
--   s_0eb0a88a83de24a6: count(weighted("price", "size"))
--   s_7cc5a911686e9c36: sum(weighted("price", "size"))
--   s_7d0cbb484d1ca374: count(weights("price", "size"))
--   s_acf857d404a28515: sum(weights("price", "size"))
CREATE TABLE "transformd"."price_candles_48e276d971c9bcc3" ("bucket" timestamptz, "id" bytea, "k1" text, "n" bigint,
    "s_f3f7452942ab9bf1" jsonb, "s_ec9c0d9d4bf01d3e" jsonb, "s_49ceeee2b363580f" numeric, "s_c1bae1f272da985a" numeric,
    "s_7fbd7ae21a3b0aea" bigint, "s_0e3411e826959c14" numeric, "s_0eb0a88a83de24a6" bigint, "s_7cc5a911686e9c36"
    numeric, "s_7d0cbb484d1ca374" bigint, "s_acf857d404a28515" numeric, stale boolean NOT NULL, PRIMARY KEY (bucket,
    id)) WITH (fillfactor = 90)

-- price_candles_48e276d971c9bcc3: read listed cells
SELECT "bucket", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN sha256(record_send(ROW(CAST("k1" AS
    text)))) ELSE record_send(ROW(CAST("k1" AS text))) END AS "id", "k1", "n", "s_f3f7452942ab9bf1",
    "s_ec9c0d9d4bf01d3e", "s_49ceeee2b363580f", "s_c1bae1f272da985a", "s_7fbd7ae21a3b0aea", "s_0e3411e826959c14",
    "s_0eb0a88a83de24a6", "s_7cc5a911686e9c36", "s_7d0cbb484d1ca374", "s_acf857d404a28515", 1 AS "_sign"
FROM
(SELECT CAST("_grouped"."k1" AS text) AS "k1", "_grouped"."bucket" AS "bucket", "_grouped"."n" AS "n",
    "_grouped"."s_f3f7452942ab9bf1" AS "s_f3f7452942ab9bf1", "_grouped"."s_ec9c0d9d4bf01d3e" AS "s_ec9c0d9d4bf01d3e",
    "_grouped"."s_49ceeee2b363580f" AS "s_49ceeee2b363580f", "_grouped"."s_c1bae1f272da985a" AS "s_c1bae1f272da985a",
    "_grouped"."s_7fbd7ae21a3b0aea" AS "s_7fbd7ae21a3b0aea", "_grouped"."s_0e3411e826959c14" AS "s_0e3411e826959c14",
    "_grouped"."s_0eb0a88a83de24a6" AS "s_0eb0a88a83de24a6", "_grouped"."s_7cc5a911686e9c36" AS "s_7cc5a911686e9c36",
    "_grouped"."s_7d0cbb484d1ca374" AS "s_7d0cbb484d1ca374", "_grouped"."s_acf857d404a28515" AS "s_acf857d404a28515"
FROM unnest(CAST(:seek_buckets AS timestamptz[]), CAST(:seek_starts AS timestamptz[]), CAST(:seek_ends AS
    timestamptz[])) AS _seek(_bucket, _start, _end) JOIN LATERAL
(SELECT "trades"."symbol" AS "k1", "_seek"."_bucket" AS "bucket", CAST(count(*) AS bigint) AS "n",
    CAST(to_jsonb(min(ARRAY[ROW(CASE WHEN ("trades"."traded_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND
    "trades"."traded_at" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "trades"."traded_at" END, "trades"."id",
    "trades"."price")])) AS jsonb) AS "s_f3f7452942ab9bf1", CAST(to_jsonb(max(ARRAY[ROW(CASE WHEN ("trades"."traded_at"
    >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "trades"."traded_at" < CAST('290000-01-01T00:00:00Z' AS
    timestamptz)) THEN "trades"."traded_at" END IS NOT NULL, CASE WHEN ("trades"."traded_at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "trades"."traded_at" < CAST('290000-01-01T00:00:00Z' AS
    timestamptz)) THEN "trades"."traded_at" END, "trades"."id", "trades"."price")])) AS jsonb) AS "s_ec9c0d9d4bf01d3e",
    CAST(max("trades"."price") AS numeric) AS "s_49ceeee2b363580f", CAST(min("trades"."price") AS numeric) AS
    "s_c1bae1f272da985a", CAST(count(*) AS bigint) AS "s_7fbd7ae21a3b0aea", CAST(sum("trades"."size") AS numeric) AS
    "s_0e3411e826959c14", CAST(count(CASE WHEN abs(CAST("trades"."price" AS numeric)) >= CAST('1e30000' AS numeric) THEN
    (CAST("trades"."price" AS numeric)) * CAST('Infinity' AS numeric) ELSE CAST("trades"."price" AS numeric) END *
    CAST("trades"."size" AS numeric)) AS bigint) AS "s_0eb0a88a83de24a6", CAST(sum(CASE WHEN abs(CAST("trades"."price"
    AS numeric)) >= CAST('1e30000' AS numeric) THEN (CAST("trades"."price" AS numeric)) * CAST('Infinity' AS numeric)
    ELSE CAST("trades"."price" AS numeric) END * CAST("trades"."size" AS numeric)) AS numeric) AS "s_7cc5a911686e9c36",
    CAST(count(CASE WHEN ("trades"."price" IS NOT NULL) THEN "trades"."size" END) AS bigint) AS "s_7d0cbb484d1ca374",
    CAST(sum(CASE WHEN ("trades"."price" IS NOT NULL) THEN "trades"."size" END) AS numeric) AS "s_acf857d404a28515"
FROM "public"."trades"
WHERE "trades"."traded_at" >= "_seek"."_start" AND "trades"."traded_at" < "_seek"."_end" AND (("trades"."symbol") =
    ANY(CAST(:k1_values AS text[])) OR CAST(:k1_null AS boolean) AND "trades"."symbol" IS NULL)
GROUP BY 1 LIMIT ALL OFFSET 0) AS _grouped ON true) AS _typed
WHERE ("bucket", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN sha256(record_send(ROW(CAST("k1" AS
    text)))) ELSE record_send(ROW(CAST("k1" AS text))) END) IN
(SELECT _listed._bucket, _listed._id
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id))

-- price_candles_48e276d971c9bcc3: merge
WITH _arriving AS
(SELECT "bucket", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN sha256(record_send(ROW(CAST("k1"
    AS text)))) ELSE record_send(ROW(CAST("k1" AS text))) END AS "id", "k1", "n", "s_f3f7452942ab9bf1",
    "s_ec9c0d9d4bf01d3e", "s_49ceeee2b363580f", "s_c1bae1f272da985a", "s_7fbd7ae21a3b0aea", "s_0e3411e826959c14",
    "s_0eb0a88a83de24a6", "s_7cc5a911686e9c36", "s_7d0cbb484d1ca374", "s_acf857d404a28515", "_sign"
FROM
(SELECT CAST("_grouped"."k1" AS text) AS "k1", coalesce("_grouped"."bucket", CAST('-infinity' AS timestamptz)) AS
    "bucket", "_grouped"."_sign" AS "_sign", "_grouped"."n" AS "n", "_grouped"."s_f3f7452942ab9bf1" AS
    "s_f3f7452942ab9bf1", "_grouped"."s_ec9c0d9d4bf01d3e" AS "s_ec9c0d9d4bf01d3e", "_grouped"."s_49ceeee2b363580f" AS
    "s_49ceeee2b363580f", "_grouped"."s_c1bae1f272da985a" AS "s_c1bae1f272da985a", "_grouped"."s_7fbd7ae21a3b0aea" AS
    "s_7fbd7ae21a3b0aea", "_grouped"."s_0e3411e826959c14" AS "s_0e3411e826959c14", "_grouped"."s_0eb0a88a83de24a6" AS
    "s_0eb0a88a83de24a6", "_grouped"."s_7cc5a911686e9c36" AS "s_7cc5a911686e9c36", "_grouped"."s_7d0cbb484d1ca374" AS
    "s_7d0cbb484d1ca374", "_grouped"."s_acf857d404a28515" AS "s_acf857d404a28515"
FROM
(SELECT "trades"."symbol" AS "k1", "_origin" AS "bucket", "_sign" AS "_sign", CAST(count(*) AS bigint) AS "n",
    CAST(to_jsonb(min(ARRAY[ROW(CASE WHEN ("trades"."traded_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND
    "trades"."traded_at" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "trades"."traded_at" END, "trades"."id",
    "trades"."price")])) AS jsonb) AS "s_f3f7452942ab9bf1", CAST(to_jsonb(max(ARRAY[ROW(CASE WHEN ("trades"."traded_at"
    >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "trades"."traded_at" < CAST('290000-01-01T00:00:00Z' AS
    timestamptz)) THEN "trades"."traded_at" END IS NOT NULL, CASE WHEN ("trades"."traded_at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "trades"."traded_at" < CAST('290000-01-01T00:00:00Z' AS
    timestamptz)) THEN "trades"."traded_at" END, "trades"."id", "trades"."price")])) AS jsonb) AS "s_ec9c0d9d4bf01d3e",
    CAST(max("trades"."price") AS numeric) AS "s_49ceeee2b363580f", CAST(min("trades"."price") AS numeric) AS
    "s_c1bae1f272da985a", CAST(count(*) AS bigint) AS "s_7fbd7ae21a3b0aea", CAST(sum("trades"."size") AS numeric) AS
    "s_0e3411e826959c14", CAST(count(CASE WHEN abs(CAST("trades"."price" AS numeric)) >= CAST('1e30000' AS numeric) THEN
    (CAST("trades"."price" AS numeric)) * CAST('Infinity' AS numeric) ELSE CAST("trades"."price" AS numeric) END *
    CAST("trades"."size" AS numeric)) AS bigint) AS "s_0eb0a88a83de24a6", CAST(sum(CASE WHEN abs(CAST("trades"."price"
    AS numeric)) >= CAST('1e30000' AS numeric) THEN (CAST("trades"."price" AS numeric)) * CAST('Infinity' AS numeric)
    ELSE CAST("trades"."price" AS numeric) END * CAST("trades"."size" AS numeric)) AS numeric) AS "s_7cc5a911686e9c36",
    CAST(count(CASE WHEN ("trades"."price" IS NOT NULL) THEN "trades"."size" END) AS bigint) AS "s_7d0cbb484d1ca374",
    CAST(sum(CASE WHEN ("trades"."price" IS NOT NULL) THEN "trades"."size" END) AS numeric) AS "s_acf857d404a28515"
FROM
(SELECT "id" AS "_capture_0_log_1", "traded_at" AS "_capture_0_log_2", "symbol" AS "_capture_0_log_3", "price" AS
    "_capture_0_log_4", "size" AS "_capture_0_log_5", "_sign", "_xid", "_logged_at", "_entry", "_kept", "_logged_in",
    coalesce(date_bin(CAST('0:01:00.000000' AS interval), CASE WHEN ("trades"."traded_at" >= CAST('4713-01-01T00:00:00Z
    BC' AS timestamptz) AND "trades"."traded_at" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN
    "trades"."traded_at" END, CAST('0001-01-01T00:00:00Z' AS timestamptz)), CAST('-infinity' AS timestamptz)) AS
    "_origin"
FROM
(SELECT CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[1] AS bigint) AS "id", CAST((CASE WHEN ("_sign" > 0)
    THEN "new" ELSE "old" END)[2] AS numeric) AS "price", CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[3] AS
    integer) AS "size", CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[4] AS text) AS "symbol", CAST((CASE
    WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[5] AS timestamp with time zone) AS "traded_at", "_sign" AS "_sign",
    "xid" AS "_xid", "logged_at" AS "_logged_at", "capture_0_log"."ctid" AS "_entry", "new" IS NOT NULL AS "_kept",
    "member" AS "_logged_in"
FROM "transformd"."capture_0_log" JOIN unnest(CAST('{-1,1}' AS int[])) AS _images(_sign) ON true
WHERE CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END IS NOT NULL AND "buckets" IS NULL AND (xid >=
    pg_snapshot_xmax(CAST(:snapshot AS pg_snapshot)) OR xid = ANY(ARRAY(SELECT pg_snapshot_xip(CAST(:snapshot AS
    pg_snapshot))))) AND ('reader' = ANY(string_to_array(coalesce(old[0], new[0]), ','))) IS NOT FALSE AND CASE WHEN
    buckets IS NULL THEN old IS NULL OR new IS NULL OR old[1] IS DISTINCT
FROM new[1] OR old[2] IS DISTINCT
FROM new[2] OR old[3] IS DISTINCT
FROM new[3] OR old[4] IS DISTINCT
FROM new[4] OR old[5] IS DISTINCT
FROM new[5] ELSE coalesce(rows_kept, -1) < 0 OR rows_kept & 62 <> 0 END LIMIT ALL OFFSET 0) AS "trades" LIMIT ALL OFFSET
    0) AS capture_0_log JOIN LATERAL
(SELECT "_capture_0_log_1" AS "id", "_capture_0_log_2" AS "traded_at", "_capture_0_log_3" AS "symbol",
    "_capture_0_log_4" AS "price", "_capture_0_log_5" AS "size") AS "trades" ON true
WHERE (NOT ("trades"."traded_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "trades"."traded_at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) OR "trades"."traded_at" < CAST(:frontier AS timestamptz)) AND
    ("_origin" > CAST('-infinity' AS timestamptz) AND "_logged_at" - CASE WHEN (CAST(:formerly_aged AS timestamptz) >
    "_origin") THEN CAST(:former_age AS interval) ELSE (CAST(:ages AS interval[]))[width_bucket("_logged_at",
    CAST(:ages_from AS timestamptz[]))] END > "_origin") IS NOT true AND NOT (EXISTS
(SELECT *
FROM unnest(CAST(:built_ranges AS tstzmultirange[]), CAST(:built_snapshots AS pg_snapshot[])) AS _built(_range,
    _snapshot)
WHERE (("_origin") <@ ("_range")) AND pg_visible_in_snapshot("_xid", "_snapshot")))
GROUP BY 1, 2, 3 LIMIT ALL OFFSET 0) AS _grouped) AS _typed), _outcome AS
(SELECT "bucket" AS "bucket", "id" AS "id", "k1" AS "k1", CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) AS "n",
    CAST((SELECT jsonb_agg(_entry)
FROM
(SELECT _entry
FROM unnest(array_agg("s_f3f7452942ab9bf1") FILTER (WHERE "_sign" > 0)) _part, jsonb_array_elements(_part) _entry ORDER
    BY CAST((("_entry") ->> (CAST('f1' AS text))) AS timestamptz), CAST((("_entry") ->> (CAST('f2' AS text))) AS
    bigint), CAST((("_entry") ->> (CAST('f3' AS text))) AS numeric) LIMIT 1) _best) AS jsonb) AS "s_f3f7452942ab9bf1",
    CAST((SELECT jsonb_agg(_entry)
FROM
(SELECT _entry
FROM unnest(array_agg("s_ec9c0d9d4bf01d3e") FILTER (WHERE "_sign" > 0)) _part, jsonb_array_elements(_part) _entry ORDER
    BY CAST((("_entry") ->> (CAST('f1' AS text))) AS boolean) DESC, CAST((("_entry") ->> (CAST('f2' AS text))) AS
    timestamptz) DESC, CAST((("_entry") ->> (CAST('f3' AS text))) AS bigint) DESC, CAST((("_entry") ->> (CAST('f4' AS
    text))) AS numeric) DESC LIMIT 1) _best) AS jsonb) AS "s_ec9c0d9d4bf01d3e", CAST(max("s_49ceeee2b363580f") FILTER
    (WHERE "_sign" > 0) AS numeric) AS "s_49ceeee2b363580f", CAST(min("s_c1bae1f272da985a") FILTER (WHERE "_sign" > 0)
    AS numeric) AS "s_c1bae1f272da985a", CAST(coalesce(sum("s_7fbd7ae21a3b0aea" * "_sign"), 0) AS bigint) AS
    "s_7fbd7ae21a3b0aea", CAST(CASE WHEN (sum("s_7fbd7ae21a3b0aea" * "_sign") > 0) THEN sum("s_0e3411e826959c14" *
    "_sign") END AS numeric) AS "s_0e3411e826959c14", CAST(coalesce(sum("s_0eb0a88a83de24a6" * "_sign"), 0) AS bigint)
    AS "s_0eb0a88a83de24a6", CAST(CASE WHEN (sum("s_0eb0a88a83de24a6" * "_sign") > 0) THEN sum("s_7cc5a911686e9c36" *
    "_sign") END AS numeric) AS "s_7cc5a911686e9c36", CAST(coalesce(sum("s_7d0cbb484d1ca374" * "_sign"), 0) AS bigint)
    AS "s_7d0cbb484d1ca374", CAST(CASE WHEN (sum("s_7d0cbb484d1ca374" * "_sign") > 0) THEN sum("s_acf857d404a28515" *
    "_sign") END AS numeric) AS "s_acf857d404a28515", CAST((CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) < 0 OR
    CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) > 0 AND (EXISTS
(SELECT
FROM unnest(array_agg("s_f3f7452942ab9bf1") FILTER (WHERE "_sign" < 0)) _part, jsonb_array_elements(_part) _entry
WHERE
(SELECT jsonb_agg(_entry)
FROM
(SELECT _entry
FROM unnest(array_agg("s_f3f7452942ab9bf1") FILTER (WHERE "_sign" > 0)) _part, jsonb_array_elements(_part) _entry ORDER
    BY CAST((("_entry") ->> (CAST('f1' AS text))) AS timestamptz), CAST((("_entry") ->> (CAST('f2' AS text))) AS
    bigint), CAST((("_entry") ->> (CAST('f3' AS text))) AS numeric) LIMIT 1) _best) @> jsonb_build_array(_entry)) OR
    EXISTS
(SELECT
FROM unnest(array_agg("s_ec9c0d9d4bf01d3e") FILTER (WHERE "_sign" < 0)) _part, jsonb_array_elements(_part) _entry
WHERE
(SELECT jsonb_agg(_entry)
FROM
(SELECT _entry
FROM unnest(array_agg("s_ec9c0d9d4bf01d3e") FILTER (WHERE "_sign" > 0)) _part, jsonb_array_elements(_part) _entry ORDER
    BY CAST((("_entry") ->> (CAST('f1' AS text))) AS boolean) DESC, CAST((("_entry") ->> (CAST('f2' AS text))) AS
    timestamptz) DESC, CAST((("_entry") ->> (CAST('f3' AS text))) AS bigint) DESC, CAST((("_entry") ->> (CAST('f4' AS
    text))) AS numeric) DESC LIMIT 1) _best) @> jsonb_build_array(_entry)) OR max("s_49ceeee2b363580f") FILTER (WHERE
    "_sign" < 0) >= max("s_49ceeee2b363580f") FILTER (WHERE "_sign" > 0) OR min("s_c1bae1f272da985a") FILTER (WHERE
    "_sign" < 0) <= min("s_c1bae1f272da985a") FILTER (WHERE "_sign" > 0) OR max(abs("s_7cc5a911686e9c36")) FILTER (WHERE
    "_sign" < 0) >= 'Infinity')) IS true AS boolean) AS "stale", CAST(max("_row") AS tid) AS "_row", CAST(false AS
    boolean) AS "_lost", CAST(sum(0 * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_malformed",
    CAST(sum("_parts"."n" * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_growth"
FROM
(SELECT "bucket", "id", "k1", "n", "s_f3f7452942ab9bf1", "s_ec9c0d9d4bf01d3e", "s_49ceeee2b363580f",
    "s_c1bae1f272da985a", "s_7fbd7ae21a3b0aea", "s_0e3411e826959c14", "s_0eb0a88a83de24a6", "s_7cc5a911686e9c36",
    "s_7d0cbb484d1ca374", "s_acf857d404a28515", "_sign", false AS "_is_stored", CAST(NULL AS tid) AS "_row"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))
UNION ALL
SELECT _found.bucket AS bucket, _found.id AS id, _found.k1 AS k1, _found.n AS n, _found.s_f3f7452942ab9bf1 AS
    s_f3f7452942ab9bf1, _found.s_ec9c0d9d4bf01d3e AS s_ec9c0d9d4bf01d3e, _found.s_49ceeee2b363580f AS
    s_49ceeee2b363580f, _found.s_c1bae1f272da985a AS s_c1bae1f272da985a, _found.s_7fbd7ae21a3b0aea AS
    s_7fbd7ae21a3b0aea, _found.s_0e3411e826959c14 AS s_0e3411e826959c14, _found.s_0eb0a88a83de24a6 AS
    s_0eb0a88a83de24a6, _found.s_7cc5a911686e9c36 AS s_7cc5a911686e9c36, _found.s_7d0cbb484d1ca374 AS
    s_7d0cbb484d1ca374, _found.s_acf857d404a28515 AS s_acf857d404a28515, 1, true AS anon_1, _found.ctid AS ctid
FROM
(SELECT DISTINCT "bucket", "id"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))) AS _wanted JOIN LATERAL
(SELECT transformd.price_candles_48e276d971c9bcc3.bucket AS bucket, transformd.price_candles_48e276d971c9bcc3.id AS id,
    transformd.price_candles_48e276d971c9bcc3.k1 AS k1, transformd.price_candles_48e276d971c9bcc3.n AS n,
    transformd.price_candles_48e276d971c9bcc3.s_f3f7452942ab9bf1 AS s_f3f7452942ab9bf1,
    transformd.price_candles_48e276d971c9bcc3.s_ec9c0d9d4bf01d3e AS s_ec9c0d9d4bf01d3e,
    transformd.price_candles_48e276d971c9bcc3.s_49ceeee2b363580f AS s_49ceeee2b363580f,
    transformd.price_candles_48e276d971c9bcc3.s_c1bae1f272da985a AS s_c1bae1f272da985a,
    transformd.price_candles_48e276d971c9bcc3.s_7fbd7ae21a3b0aea AS s_7fbd7ae21a3b0aea,
    transformd.price_candles_48e276d971c9bcc3.s_0e3411e826959c14 AS s_0e3411e826959c14,
    transformd.price_candles_48e276d971c9bcc3.s_0eb0a88a83de24a6 AS s_0eb0a88a83de24a6,
    transformd.price_candles_48e276d971c9bcc3.s_7cc5a911686e9c36 AS s_7cc5a911686e9c36,
    transformd.price_candles_48e276d971c9bcc3.s_7d0cbb484d1ca374 AS s_7d0cbb484d1ca374,
    transformd.price_candles_48e276d971c9bcc3.s_acf857d404a28515 AS s_acf857d404a28515,
    transformd.price_candles_48e276d971c9bcc3.stale AS stale, transformd.price_candles_48e276d971c9bcc3.ctid AS ctid
FROM transformd.price_candles_48e276d971c9bcc3
WHERE transformd.price_candles_48e276d971c9bcc3.bucket = "_wanted"."bucket" AND
    transformd.price_candles_48e276d971c9bcc3.id = "_wanted"."id" LIMIT ALL OFFSET 0) AS _found ON true) AS _parts
GROUP BY 1, 2, 3), _added AS (INSERT INTO transformd.price_candles_48e276d971c9bcc3 (bucket, id, k1, n,
    s_f3f7452942ab9bf1, s_ec9c0d9d4bf01d3e, s_49ceeee2b363580f, s_c1bae1f272da985a, s_7fbd7ae21a3b0aea,
    s_0e3411e826959c14, s_0eb0a88a83de24a6, s_7cc5a911686e9c36, s_7d0cbb484d1ca374, s_acf857d404a28515, stale)
SELECT "bucket", "id", "k1", "n", "s_f3f7452942ab9bf1", "s_ec9c0d9d4bf01d3e", "s_49ceeee2b363580f",
    "s_c1bae1f272da985a", "s_7fbd7ae21a3b0aea", "s_0e3411e826959c14", "s_0eb0a88a83de24a6", "s_7cc5a911686e9c36",
    "s_7d0cbb484d1ca374", "s_acf857d404a28515", "stale"
FROM _outcome
WHERE "_row" IS NULL AND "n" != 0), _updated AS (UPDATE transformd.price_candles_48e276d971c9bcc3 SET n=_outcome."n",
    s_f3f7452942ab9bf1=_outcome."s_f3f7452942ab9bf1", s_ec9c0d9d4bf01d3e=_outcome."s_ec9c0d9d4bf01d3e",
    s_49ceeee2b363580f=_outcome."s_49ceeee2b363580f", s_c1bae1f272da985a=_outcome."s_c1bae1f272da985a",
    s_7fbd7ae21a3b0aea=_outcome."s_7fbd7ae21a3b0aea", s_0e3411e826959c14=_outcome."s_0e3411e826959c14",
    s_0eb0a88a83de24a6=_outcome."s_0eb0a88a83de24a6", s_7cc5a911686e9c36=_outcome."s_7cc5a911686e9c36",
    s_7d0cbb484d1ca374=_outcome."s_7d0cbb484d1ca374", s_acf857d404a28515=_outcome."s_acf857d404a28515",
    stale=_outcome."stale"
FROM _outcome
WHERE transformd.price_candles_48e276d971c9bcc3.ctid = _outcome."_row")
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

-- price_candles: publish
WITH _rows AS
(SELECT CAST(nullif("bucket", CAST('-infinity' AS timestamptz)) AS timestamptz) AS c0, CAST("k1" AS text) AS c1,
    CAST("n" AS bigint) AS c2, CAST(CAST((((("s_f3f7452942ab9bf1") -> (0))) ->> (CAST('f3' AS text))) AS numeric) AS
    numeric) AS c3, CAST(CAST((((("s_ec9c0d9d4bf01d3e") -> (0))) ->> (CAST('f4' AS text))) AS numeric) AS numeric) AS
    c4, CAST("s_49ceeee2b363580f" AS numeric) AS c5, CAST("s_c1bae1f272da985a" AS numeric) AS c6,
    CAST(coalesce("s_0e3411e826959c14", 0) AS numeric) AS c7, CAST(((trim_scale(CAST(coalesce("s_7cc5a911686e9c36", 0)
    AS numeric))) / (nullif(trim_scale(CAST(coalesce("s_acf857d404a28515", 0) AS numeric)), 0))) AS numeric) AS c8, ("n"
    > 0) IS true AS "_keep", "bucket", "id", "n", "_cells0"."ctid" AS "_row"
FROM
(SELECT _found.bucket AS bucket, _found.id AS id, _found.k1 AS k1, _found.n AS n, _found.s_f3f7452942ab9bf1 AS
    s_f3f7452942ab9bf1, _found.s_ec9c0d9d4bf01d3e AS s_ec9c0d9d4bf01d3e, _found.s_49ceeee2b363580f AS
    s_49ceeee2b363580f, _found.s_c1bae1f272da985a AS s_c1bae1f272da985a, _found.s_7fbd7ae21a3b0aea AS
    s_7fbd7ae21a3b0aea, _found.s_0e3411e826959c14 AS s_0e3411e826959c14, _found.s_0eb0a88a83de24a6 AS
    s_0eb0a88a83de24a6, _found.s_7cc5a911686e9c36 AS s_7cc5a911686e9c36, _found.s_7d0cbb484d1ca374 AS
    s_7d0cbb484d1ca374, _found.s_acf857d404a28515 AS s_acf857d404a28515, _found.stale AS stale, _found.ctid AS ctid
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id) JOIN LATERAL
(SELECT transformd.price_candles_48e276d971c9bcc3.bucket AS bucket, transformd.price_candles_48e276d971c9bcc3.id AS id,
    transformd.price_candles_48e276d971c9bcc3.k1 AS k1, transformd.price_candles_48e276d971c9bcc3.n AS n,
    transformd.price_candles_48e276d971c9bcc3.s_f3f7452942ab9bf1 AS s_f3f7452942ab9bf1,
    transformd.price_candles_48e276d971c9bcc3.s_ec9c0d9d4bf01d3e AS s_ec9c0d9d4bf01d3e,
    transformd.price_candles_48e276d971c9bcc3.s_49ceeee2b363580f AS s_49ceeee2b363580f,
    transformd.price_candles_48e276d971c9bcc3.s_c1bae1f272da985a AS s_c1bae1f272da985a,
    transformd.price_candles_48e276d971c9bcc3.s_7fbd7ae21a3b0aea AS s_7fbd7ae21a3b0aea,
    transformd.price_candles_48e276d971c9bcc3.s_0e3411e826959c14 AS s_0e3411e826959c14,
    transformd.price_candles_48e276d971c9bcc3.s_0eb0a88a83de24a6 AS s_0eb0a88a83de24a6,
    transformd.price_candles_48e276d971c9bcc3.s_7cc5a911686e9c36 AS s_7cc5a911686e9c36,
    transformd.price_candles_48e276d971c9bcc3.s_7d0cbb484d1ca374 AS s_7d0cbb484d1ca374,
    transformd.price_candles_48e276d971c9bcc3.s_acf857d404a28515 AS s_acf857d404a28515,
    transformd.price_candles_48e276d971c9bcc3.stale AS stale, transformd.price_candles_48e276d971c9bcc3.ctid AS ctid
FROM transformd.price_candles_48e276d971c9bcc3
WHERE transformd.price_candles_48e276d971c9bcc3.bucket = _listed._bucket AND
    transformd.price_candles_48e276d971c9bcc3.id = _listed._id LIMIT ALL OFFSET 0) AS _found ON true) AS _cells0),
    _written AS (INSERT INTO "public"."price_candles" AS _dest ("minute", "symbol", "doc_count", "open_price",
    "close_price", "high", "low", "volume", "vwap")
SELECT "c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7", "c8"
FROM _rows
WHERE "_keep"
ON CONFLICT ("minute", "symbol") DO UPDATE SET "doc_count" = "excluded"."doc_count", "open_price" =
    "excluded"."open_price", "close_price" = "excluded"."close_price", "high" = "excluded"."high", "low" =
    "excluded"."low", "volume" = "excluded"."volume", "vwap" = "excluded"."vwap"
WHERE "excluded"."doc_count" IS DISTINCT
FROM "_dest"."doc_count" OR "excluded"."open_price" IS DISTINCT
FROM "_dest"."open_price" OR "excluded"."close_price" IS DISTINCT
FROM "_dest"."close_price" OR "excluded"."high" IS DISTINCT
FROM "_dest"."high" OR "excluded"."low" IS DISTINCT
FROM "_dest"."low" OR "excluded"."volume" IS DISTINCT
FROM "_dest"."volume" OR "excluded"."vwap" IS DISTINCT
FROM "_dest"."vwap" RETURNING 1)
SELECT
(SELECT count(*) AS count_1
FROM _written) AS anon_1,
(SELECT count(*) AS count_2
FROM _rows
WHERE NOT "_keep") AS anon_2

