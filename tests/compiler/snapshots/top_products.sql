-- top_products_ca81ea587fc93bd4: create
--   k0: round 1M+0 fixed UTC 0("sold_at") or none
--   n: count()
CREATE TABLE "transformd"."top_products_ca81ea587fc93bd4" ("bucket" timestamptz, "id" bytea, "n" bigint, stale boolean
    NOT NULL, PRIMARY KEY (bucket, id)) WITH (fillfactor = 90)

-- top_products_ca81ea587fc93bd4: read listed cells
SELECT "bucket", CAST('' AS bytea) AS "id", "n", 1 AS "_sign"
FROM
(SELECT "_grouped"."bucket" AS "bucket", "_grouped"."n" AS "n"
FROM unnest(CAST(:seek_buckets AS timestamptz[]), CAST(:seek_starts AS timestamptz[]), CAST(:seek_ends AS
    timestamptz[])) AS _seek(_bucket, _start, _end) JOIN LATERAL
(SELECT "_seek"."_bucket" AS "bucket", CAST(count(*) AS bigint) AS "n"
FROM "public"."sales"
WHERE "sales"."sold_at" >= "_seek"."_start" AND "sales"."sold_at" < "_seek"."_end" HAVING count(*) > 0 LIMIT ALL OFFSET
    0) AS _grouped ON true) AS _typed
WHERE ("bucket", CAST('' AS bytea)) IN
(SELECT _listed._bucket, _listed._id
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id))

-- top_products_ca81ea587fc93bd4: merge
WITH _arriving AS
(SELECT "bucket", CAST('' AS bytea) AS "id", "n", "_sign"
FROM
(SELECT coalesce("_grouped"."bucket", CAST('-infinity' AS timestamptz)) AS "bucket", "_grouped"."_sign" AS "_sign",
    "_grouped"."n" AS "n"
FROM
(SELECT "_origin" AS "bucket", "_sign" AS "_sign", CAST(count(*) AS bigint) AS "n"
FROM
(SELECT "sold_at" AS "_capture_0_log_1", "product" AS "_capture_0_log_2", "amount" AS "_capture_0_log_3", "_sign",
    "_xid", "_logged_at", "_entry", "_kept", "_logged_in", coalesce(timezone(CAST('0:00:00.000000' AS interval),
    date_trunc('month', timezone(CAST('0:00:00.000000' AS interval), CASE WHEN ("sales"."sold_at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "sales"."sold_at" < CAST('290000-01-01T00:00:00Z' AS
    timestamptz)) THEN "sales"."sold_at" END))), CAST('-infinity' AS timestamptz)) AS "_origin"
FROM
(SELECT CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[1] AS numeric) AS "amount", CAST((CASE WHEN ("_sign" >
    0) THEN "new" ELSE "old" END)[2] AS text) AS "product", CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[3]
    AS timestamp with time zone) AS "sold_at", "_sign" AS "_sign", "xid" AS "_xid", "logged_at" AS "_logged_at",
    "capture_0_log"."ctid" AS "_entry", "new" IS NOT NULL AS "_kept", "member" AS "_logged_in"
FROM "transformd"."capture_0_log" JOIN unnest(CAST('{-1,1}' AS int[])) AS _images(_sign) ON true
WHERE CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END IS NOT NULL AND "buckets" IS NULL AND (xid >=
    pg_snapshot_xmax(CAST(:snapshot AS pg_snapshot)) OR xid = ANY(ARRAY(SELECT pg_snapshot_xip(CAST(:snapshot AS
    pg_snapshot))))) AND ('reader' = ANY(string_to_array(coalesce(old[0], new[0]), ','))) IS NOT FALSE AND CASE WHEN
    buckets IS NULL THEN old IS NULL OR new IS NULL OR old[1] IS DISTINCT
FROM new[1] OR old[2] IS DISTINCT
FROM new[2] OR old[3] IS DISTINCT
FROM new[3] ELSE coalesce(rows_kept, -1) < 0 OR rows_kept & 14 <> 0 END LIMIT ALL OFFSET 0) AS "sales" LIMIT ALL OFFSET
    0) AS capture_0_log JOIN LATERAL
(SELECT "_capture_0_log_1" AS "sold_at", "_capture_0_log_2" AS "product", "_capture_0_log_3" AS "amount") AS "sales" ON
    true
WHERE (NOT ("sales"."sold_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "sales"."sold_at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) OR "sales"."sold_at" < CAST(:frontier AS timestamptz)) AND ("_origin"
    > CAST('-infinity' AS timestamptz) AND "_logged_at" - CASE WHEN (CAST(:formerly_aged AS timestamptz) > "_origin")
    THEN CAST(:former_age AS interval) ELSE (CAST(:ages AS interval[]))[width_bucket("_logged_at", CAST(:ages_from AS
    timestamptz[]))] END > "_origin") IS NOT true AND NOT (EXISTS
(SELECT *
FROM unnest(CAST(:built_ranges AS tstzmultirange[]), CAST(:built_snapshots AS pg_snapshot[])) AS _built(_range,
    _snapshot)
WHERE (("_origin") <@ ("_range")) AND pg_visible_in_snapshot("_xid", "_snapshot")))
GROUP BY 1, 2 LIMIT ALL OFFSET 0) AS _grouped) AS _typed), _outcome AS
(SELECT "bucket" AS "bucket", "id" AS "id", CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) AS "n",
    CAST((CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) < 0 OR CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) > 0 AND
    false) IS true AS boolean) AS "stale", CAST(max("_row") AS tid) AS "_row", CAST(false AS boolean) AS "_lost",
    CAST(sum(0 * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_malformed", CAST(sum("_parts"."n" * "_sign")
    FILTER (WHERE NOT "_is_stored") AS bigint) AS "_growth"
FROM
(SELECT "bucket", "id", "n", "_sign", false AS "_is_stored", CAST(NULL AS tid) AS "_row"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))
UNION ALL
SELECT _found.bucket AS bucket, _found.id AS id, _found.n AS n, 1, true AS anon_1, _found.ctid AS ctid
FROM
(SELECT DISTINCT "bucket", "id"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))) AS _wanted JOIN LATERAL
(SELECT transformd.top_products_ca81ea587fc93bd4.bucket AS bucket, transformd.top_products_ca81ea587fc93bd4.id AS id,
    transformd.top_products_ca81ea587fc93bd4.n AS n, transformd.top_products_ca81ea587fc93bd4.stale AS stale,
    transformd.top_products_ca81ea587fc93bd4.ctid AS ctid
FROM transformd.top_products_ca81ea587fc93bd4
WHERE transformd.top_products_ca81ea587fc93bd4.bucket = "_wanted"."bucket" AND
    transformd.top_products_ca81ea587fc93bd4.id = "_wanted"."id" LIMIT ALL OFFSET 0) AS _found ON true) AS _parts
GROUP BY 1, 2), _added AS (INSERT INTO transformd.top_products_ca81ea587fc93bd4 (bucket, id, n, stale)
SELECT "bucket", "id", "n", "stale"
FROM _outcome
WHERE "_row" IS NULL AND "n" != 0), _updated AS (UPDATE transformd.top_products_ca81ea587fc93bd4 SET n=_outcome."n",
    stale=_outcome."stale"
FROM _outcome
WHERE transformd.top_products_ca81ea587fc93bd4.ctid = _outcome."_row")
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

-- top_products_8309b1d9782f578c: create
--   k0: round 1M+0 fixed UTC 0("sold_at") or none
--   k1: "product"
--   n: count()
--   s_4f4b6babd51b5730: count("amount")
--   s_e86368f10dc802cd: sum("amount")
CREATE TABLE "transformd"."top_products_8309b1d9782f578c" ("bucket" timestamptz, "id" bytea, "inner_id" bytea, "k1"
    text, "n" bigint, "s_4f4b6babd51b5730" bigint, "s_e86368f10dc802cd" numeric, stale boolean NOT NULL, PRIMARY KEY
    (bucket, id, inner_id)) WITH (fillfactor = 90)

-- top_products_8309b1d9782f578c: read listed cells
SELECT "bucket", CAST('' AS bytea) AS "id", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN
    sha256(record_send(ROW(CAST("k1" AS text)))) ELSE record_send(ROW(CAST("k1" AS text))) END AS "inner_id", "k1", "n",
    "s_4f4b6babd51b5730", "s_e86368f10dc802cd", 1 AS "_sign"
FROM
(SELECT CAST("_grouped"."k1" AS text) AS "k1", "_grouped"."bucket" AS "bucket", "_grouped"."n" AS "n",
    "_grouped"."s_4f4b6babd51b5730" AS "s_4f4b6babd51b5730", "_grouped"."s_e86368f10dc802cd" AS "s_e86368f10dc802cd"
FROM unnest(CAST(:seek_buckets AS timestamptz[]), CAST(:seek_starts AS timestamptz[]), CAST(:seek_ends AS
    timestamptz[])) AS _seek(_bucket, _start, _end) JOIN LATERAL
(SELECT "sales"."product" AS "k1", "_seek"."_bucket" AS "bucket", CAST(count(*) AS bigint) AS "n", CAST(count(*) AS
    bigint) AS "s_4f4b6babd51b5730", CAST(sum("sales"."amount") AS numeric) AS "s_e86368f10dc802cd"
FROM "public"."sales"
WHERE "sales"."product" IS NOT NULL AND "sales"."sold_at" >= "_seek"."_start" AND "sales"."sold_at" < "_seek"."_end"
GROUP BY 1 LIMIT ALL OFFSET 0) AS _grouped ON true) AS _typed
WHERE ("bucket", CAST('' AS bytea)) IN
(SELECT _listed._bucket, _listed._id
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id))

-- top_products_8309b1d9782f578c: merge
WITH _arriving AS
(SELECT "bucket", CAST('' AS bytea) AS "id", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN
    sha256(record_send(ROW(CAST("k1" AS text)))) ELSE record_send(ROW(CAST("k1" AS text))) END AS "inner_id", "k1", "n",
    "s_4f4b6babd51b5730", "s_e86368f10dc802cd", "_sign"
FROM
(SELECT CAST("_grouped"."k1" AS text) AS "k1", coalesce("_grouped"."bucket", CAST('-infinity' AS timestamptz)) AS
    "bucket", "_grouped"."_sign" AS "_sign", "_grouped"."n" AS "n", "_grouped"."s_4f4b6babd51b5730" AS
    "s_4f4b6babd51b5730", "_grouped"."s_e86368f10dc802cd" AS "s_e86368f10dc802cd"
FROM
(SELECT "sales"."product" AS "k1", "_origin" AS "bucket", "_sign" AS "_sign", CAST(count(*) AS bigint) AS "n",
    CAST(count(*) AS bigint) AS "s_4f4b6babd51b5730", CAST(sum("sales"."amount") AS numeric) AS "s_e86368f10dc802cd"
FROM
(SELECT "sold_at" AS "_capture_0_log_1", "product" AS "_capture_0_log_2", "amount" AS "_capture_0_log_3", "_sign",
    "_xid", "_logged_at", "_entry", "_kept", "_logged_in", coalesce(timezone(CAST('0:00:00.000000' AS interval),
    date_trunc('month', timezone(CAST('0:00:00.000000' AS interval), CASE WHEN ("sales"."sold_at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "sales"."sold_at" < CAST('290000-01-01T00:00:00Z' AS
    timestamptz)) THEN "sales"."sold_at" END))), CAST('-infinity' AS timestamptz)) AS "_origin"
FROM
(SELECT CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[1] AS numeric) AS "amount", CAST((CASE WHEN ("_sign" >
    0) THEN "new" ELSE "old" END)[2] AS text) AS "product", CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[3]
    AS timestamp with time zone) AS "sold_at", "_sign" AS "_sign", "xid" AS "_xid", "logged_at" AS "_logged_at",
    "capture_0_log"."ctid" AS "_entry", "new" IS NOT NULL AS "_kept", "member" AS "_logged_in"
FROM "transformd"."capture_0_log" JOIN unnest(CAST('{-1,1}' AS int[])) AS _images(_sign) ON true
WHERE CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END IS NOT NULL AND "buckets" IS NULL AND (xid >=
    pg_snapshot_xmax(CAST(:snapshot AS pg_snapshot)) OR xid = ANY(ARRAY(SELECT pg_snapshot_xip(CAST(:snapshot AS
    pg_snapshot))))) AND ('reader' = ANY(string_to_array(coalesce(old[0], new[0]), ','))) IS NOT FALSE AND CASE WHEN
    buckets IS NULL THEN old IS NULL OR new IS NULL OR old[1] IS DISTINCT
FROM new[1] OR old[2] IS DISTINCT
FROM new[2] OR old[3] IS DISTINCT
FROM new[3] ELSE coalesce(rows_kept, -1) < 0 OR rows_kept & 14 <> 0 END LIMIT ALL OFFSET 0) AS "sales" LIMIT ALL OFFSET
    0) AS capture_0_log JOIN LATERAL
(SELECT "_capture_0_log_1" AS "sold_at", "_capture_0_log_2" AS "product", "_capture_0_log_3" AS "amount") AS "sales" ON
    true
WHERE "sales"."product" IS NOT NULL AND (NOT ("sales"."sold_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND
    "sales"."sold_at" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) OR "sales"."sold_at" < CAST(:frontier AS
    timestamptz)) AND ("_origin" > CAST('-infinity' AS timestamptz) AND "_logged_at" - CASE WHEN (CAST(:formerly_aged AS
    timestamptz) > "_origin") THEN CAST(:former_age AS interval) ELSE (CAST(:ages AS
    interval[]))[width_bucket("_logged_at", CAST(:ages_from AS timestamptz[]))] END > "_origin") IS NOT true AND NOT
    (EXISTS
(SELECT *
FROM unnest(CAST(:built_ranges AS tstzmultirange[]), CAST(:built_snapshots AS pg_snapshot[])) AS _built(_range,
    _snapshot)
WHERE (("_origin") <@ ("_range")) AND pg_visible_in_snapshot("_xid", "_snapshot")))
GROUP BY 1, 2, 3 LIMIT ALL OFFSET 0) AS _grouped) AS _typed), _outcome AS
(SELECT "bucket" AS "bucket", "id" AS "id", "inner_id" AS "inner_id", "k1" AS "k1", CAST(coalesce(sum("n" * "_sign"), 0)
    AS bigint) AS "n", CAST(coalesce(sum("s_4f4b6babd51b5730" * "_sign"), 0) AS bigint) AS "s_4f4b6babd51b5730",
    CAST(CASE WHEN (sum("s_4f4b6babd51b5730" * "_sign") > 0) THEN sum("s_e86368f10dc802cd" * "_sign") END AS numeric) AS
    "s_e86368f10dc802cd", CAST((CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) < 0 OR CAST(coalesce(sum("n" * "_sign"),
    0) AS bigint) > 0 AND max(abs("s_e86368f10dc802cd")) FILTER (WHERE "_sign" < 0) >= 'Infinity') IS true AS boolean)
    AS "stale", CAST(max("_row") AS tid) AS "_row", CAST(false AS boolean) AS "_lost", CAST(sum(0 * "_sign") FILTER
    (WHERE NOT "_is_stored") AS bigint) AS "_malformed", CAST(sum("_parts"."n" * "_sign") FILTER (WHERE NOT
    "_is_stored") AS bigint) AS "_growth"
FROM
(SELECT "bucket", "id", "inner_id", "k1", "n", "s_4f4b6babd51b5730", "s_e86368f10dc802cd", "_sign", false AS
    "_is_stored", CAST(NULL AS tid) AS "_row"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))
UNION ALL
SELECT _found.bucket AS bucket, _found.id AS id, _found.inner_id AS inner_id, _found.k1 AS k1, _found.n AS n,
    _found.s_4f4b6babd51b5730 AS s_4f4b6babd51b5730, _found.s_e86368f10dc802cd AS s_e86368f10dc802cd, 1, true AS anon_1,
    _found.ctid AS ctid
FROM
(SELECT DISTINCT "bucket", "id", "inner_id"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))) AS _wanted JOIN LATERAL
(SELECT transformd.top_products_8309b1d9782f578c.bucket AS bucket, transformd.top_products_8309b1d9782f578c.id AS id,
    transformd.top_products_8309b1d9782f578c.inner_id AS inner_id, transformd.top_products_8309b1d9782f578c.k1 AS k1,
    transformd.top_products_8309b1d9782f578c.n AS n, transformd.top_products_8309b1d9782f578c.s_4f4b6babd51b5730 AS
    s_4f4b6babd51b5730, transformd.top_products_8309b1d9782f578c.s_e86368f10dc802cd AS s_e86368f10dc802cd,
    transformd.top_products_8309b1d9782f578c.stale AS stale, transformd.top_products_8309b1d9782f578c.ctid AS ctid
FROM transformd.top_products_8309b1d9782f578c
WHERE transformd.top_products_8309b1d9782f578c.bucket = "_wanted"."bucket" AND
    transformd.top_products_8309b1d9782f578c.id = "_wanted"."id" AND transformd.top_products_8309b1d9782f578c.inner_id =
    "_wanted"."inner_id" LIMIT ALL OFFSET 0) AS _found ON true) AS _parts
GROUP BY 1, 2, 3, 4), _added AS (INSERT INTO transformd.top_products_8309b1d9782f578c (bucket, id, inner_id, k1, n,
    s_4f4b6babd51b5730, s_e86368f10dc802cd, stale)
SELECT "bucket", "id", "inner_id", "k1", "n", "s_4f4b6babd51b5730", "s_e86368f10dc802cd", "stale"
FROM _outcome
WHERE "_row" IS NULL AND "n" != 0), _updated AS (UPDATE transformd.top_products_8309b1d9782f578c SET n=_outcome."n",
    s_4f4b6babd51b5730=_outcome."s_4f4b6babd51b5730", s_e86368f10dc802cd=_outcome."s_e86368f10dc802cd",
    stale=_outcome."stale"
FROM _outcome
WHERE transformd.top_products_8309b1d9782f578c.ctid = _outcome."_row" AND _outcome."n" != 0), _removed AS (DELETE
FROM transformd.top_products_8309b1d9782f578c
WHERE ctid = ANY(ARRAY(SELECT "_row"
FROM _outcome
WHERE "n" = 0)))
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

-- top_products_14e21a602dedfb7d: create
--   k0: round 1M+0 fixed UTC 0("sold_at") or none
--   k1: "product"
--   n: count()
--   s_ad6433ef1e8008fe: count()
--   s_68f93af7acc4ee5d: count("amount")
--   s_739cd101b8e4da43: sum("amount")
CREATE TABLE "transformd"."top_products_14e21a602dedfb7d" ("bucket" timestamptz, "id" bytea, "inner_id" bytea, "origin"
    timestamptz, "k1" text, "n" bigint, "s_ad6433ef1e8008fe" bigint, "s_68f93af7acc4ee5d" bigint, "s_739cd101b8e4da43"
    numeric, stale boolean NOT NULL, PRIMARY KEY (bucket, id, inner_id, origin)) WITH (fillfactor = 90); CREATE INDEX ON
    "transformd"."top_products_14e21a602dedfb7d" (origin, id)

-- top_products_14e21a602dedfb7d: read listed cells
SELECT "bucket", CAST('' AS bytea) AS "id", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN
    sha256(record_send(ROW(CAST("k1" AS text)))) ELSE record_send(ROW(CAST("k1" AS text))) END AS "inner_id", "origin",
    "k1", "n", "s_ad6433ef1e8008fe", "s_68f93af7acc4ee5d", "s_739cd101b8e4da43", 1 AS "_sign"
FROM
(SELECT CAST("_grouped"."k1" AS text) AS "k1", coalesce("_grouped"."bucket", CAST('-infinity' AS timestamptz)) AS
    "bucket", "_grouped"."origin" AS "origin", "_grouped"."n" AS "n", "_grouped"."s_ad6433ef1e8008fe" AS
    "s_ad6433ef1e8008fe", "_grouped"."s_68f93af7acc4ee5d" AS "s_68f93af7acc4ee5d", "_grouped"."s_739cd101b8e4da43" AS
    "s_739cd101b8e4da43"
FROM unnest(CAST(:seek_buckets AS timestamptz[]), CAST(:seek_starts AS timestamptz[]), CAST(:seek_ends AS
    timestamptz[])) AS _seek(_bucket, _start, _end) JOIN LATERAL
(SELECT "sales"."product" AS "k1", timezone(CAST('0:00:00.000000' AS interval), date_trunc('month',
    timezone(CAST('0:00:00.000000' AS interval), CASE WHEN (CAST(timezone(CAST('0:00:00.000000' AS interval),
    timezone(CAST('0:00:00.000000' AS interval), CASE WHEN ("sales"."sold_at" >= CAST('4713-01-01T00:00:00Z BC' AS
    timestamptz) AND "sales"."sold_at" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "sales"."sold_at" END) -
    CAST('-12 months 0:00:00.000000' AS interval)) AS timestamptz) >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND
    CAST(timezone(CAST('0:00:00.000000' AS interval), timezone(CAST('0:00:00.000000' AS interval), CASE WHEN
    ("sales"."sold_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "sales"."sold_at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "sales"."sold_at" END) - CAST('-12 months 0:00:00.000000' AS
    interval)) AS timestamptz) < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN CAST(timezone(CAST('0:00:00.000000'
    AS interval), timezone(CAST('0:00:00.000000' AS interval), CASE WHEN ("sales"."sold_at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "sales"."sold_at" < CAST('290000-01-01T00:00:00Z' AS
    timestamptz)) THEN "sales"."sold_at" END) - CAST('-12 months 0:00:00.000000' AS interval)) AS timestamptz) END))) AS
    "bucket", "_seek"."_bucket" AS "origin", CAST(count(*) AS bigint) AS "n", CAST(count(*) AS bigint) AS
    "s_ad6433ef1e8008fe", CAST(count(*) AS bigint) AS "s_68f93af7acc4ee5d", CAST(sum("sales"."amount") AS numeric) AS
    "s_739cd101b8e4da43"
FROM "public"."sales"
WHERE "sales"."product" IS NOT NULL AND "sales"."sold_at" >= "_seek"."_start" AND "sales"."sold_at" < "_seek"."_end"
GROUP BY 1, 2 LIMIT ALL OFFSET 0) AS _grouped ON true) AS _typed
WHERE ("origin", CAST('' AS bytea)) IN
(SELECT _listed._bucket, _listed._id
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id))

-- top_products_14e21a602dedfb7d: merge
WITH _arriving AS
(SELECT "bucket", CAST('' AS bytea) AS "id", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN
    sha256(record_send(ROW(CAST("k1" AS text)))) ELSE record_send(ROW(CAST("k1" AS text))) END AS "inner_id", "origin",
    "k1", "n", "s_ad6433ef1e8008fe", "s_68f93af7acc4ee5d", "s_739cd101b8e4da43", "_sign"
FROM
(SELECT CAST("_grouped"."k1" AS text) AS "k1", coalesce("_grouped"."origin", CAST('-infinity' AS timestamptz)) AS
    "origin", coalesce("_grouped"."bucket", CAST('-infinity' AS timestamptz)) AS "bucket", "_grouped"."_sign" AS
    "_sign", "_grouped"."n" AS "n", "_grouped"."s_ad6433ef1e8008fe" AS "s_ad6433ef1e8008fe",
    "_grouped"."s_68f93af7acc4ee5d" AS "s_68f93af7acc4ee5d", "_grouped"."s_739cd101b8e4da43" AS "s_739cd101b8e4da43"
FROM
(SELECT "sales"."product" AS "k1", "_origin" AS "origin", timezone(CAST('0:00:00.000000' AS interval),
    date_trunc('month', timezone(CAST('0:00:00.000000' AS interval), CASE WHEN (CAST(timezone(CAST('0:00:00.000000' AS
    interval), timezone(CAST('0:00:00.000000' AS interval), CASE WHEN ("sales"."sold_at" >= CAST('4713-01-01T00:00:00Z
    BC' AS timestamptz) AND "sales"."sold_at" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "sales"."sold_at"
    END) - CAST('-12 months 0:00:00.000000' AS interval)) AS timestamptz) >= CAST('4713-01-01T00:00:00Z BC' AS
    timestamptz) AND CAST(timezone(CAST('0:00:00.000000' AS interval), timezone(CAST('0:00:00.000000' AS interval), CASE
    WHEN ("sales"."sold_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "sales"."sold_at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "sales"."sold_at" END) - CAST('-12 months 0:00:00.000000' AS
    interval)) AS timestamptz) < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN CAST(timezone(CAST('0:00:00.000000'
    AS interval), timezone(CAST('0:00:00.000000' AS interval), CASE WHEN ("sales"."sold_at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "sales"."sold_at" < CAST('290000-01-01T00:00:00Z' AS
    timestamptz)) THEN "sales"."sold_at" END) - CAST('-12 months 0:00:00.000000' AS interval)) AS timestamptz) END))) AS
    "bucket", "_sign" AS "_sign", CAST(count(*) AS bigint) AS "n", CAST(count(*) AS bigint) AS "s_ad6433ef1e8008fe",
    CAST(count(*) AS bigint) AS "s_68f93af7acc4ee5d", CAST(sum("sales"."amount") AS numeric) AS "s_739cd101b8e4da43"
FROM
(SELECT "sold_at" AS "_capture_0_log_1", "product" AS "_capture_0_log_2", "amount" AS "_capture_0_log_3", "_sign",
    "_xid", "_logged_at", "_entry", "_kept", "_logged_in", coalesce(timezone(CAST('0:00:00.000000' AS interval),
    date_trunc('month', timezone(CAST('0:00:00.000000' AS interval), CASE WHEN ("sales"."sold_at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "sales"."sold_at" < CAST('290000-01-01T00:00:00Z' AS
    timestamptz)) THEN "sales"."sold_at" END))), CAST('-infinity' AS timestamptz)) AS "_origin"
FROM
(SELECT CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[1] AS numeric) AS "amount", CAST((CASE WHEN ("_sign" >
    0) THEN "new" ELSE "old" END)[2] AS text) AS "product", CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[3]
    AS timestamp with time zone) AS "sold_at", "_sign" AS "_sign", "xid" AS "_xid", "logged_at" AS "_logged_at",
    "capture_0_log"."ctid" AS "_entry", "new" IS NOT NULL AS "_kept", "member" AS "_logged_in"
FROM "transformd"."capture_0_log" JOIN unnest(CAST('{-1,1}' AS int[])) AS _images(_sign) ON true
WHERE CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END IS NOT NULL AND "buckets" IS NULL AND (xid >=
    pg_snapshot_xmax(CAST(:snapshot AS pg_snapshot)) OR xid = ANY(ARRAY(SELECT pg_snapshot_xip(CAST(:snapshot AS
    pg_snapshot))))) AND ('reader' = ANY(string_to_array(coalesce(old[0], new[0]), ','))) IS NOT FALSE AND CASE WHEN
    buckets IS NULL THEN old IS NULL OR new IS NULL OR old[1] IS DISTINCT
FROM new[1] OR old[2] IS DISTINCT
FROM new[2] OR old[3] IS DISTINCT
FROM new[3] ELSE coalesce(rows_kept, -1) < 0 OR rows_kept & 14 <> 0 END LIMIT ALL OFFSET 0) AS "sales" LIMIT ALL OFFSET
    0) AS capture_0_log JOIN LATERAL
(SELECT "_capture_0_log_1" AS "sold_at", "_capture_0_log_2" AS "product", "_capture_0_log_3" AS "amount") AS "sales" ON
    true
WHERE "sales"."product" IS NOT NULL AND (NOT ("sales"."sold_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND
    "sales"."sold_at" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) OR "sales"."sold_at" < CAST(:frontier AS
    timestamptz)) AND ("_origin" > CAST('-infinity' AS timestamptz) AND "_logged_at" - CASE WHEN (CAST(:formerly_aged AS
    timestamptz) > "_origin") THEN CAST(:former_age AS interval) ELSE (CAST(:ages AS
    interval[]))[width_bucket("_logged_at", CAST(:ages_from AS timestamptz[]))] END > "_origin") IS NOT true AND NOT
    (EXISTS
(SELECT *
FROM unnest(CAST(:built_ranges AS tstzmultirange[]), CAST(:built_snapshots AS pg_snapshot[])) AS _built(_range,
    _snapshot)
WHERE (("_origin") <@ ("_range")) AND pg_visible_in_snapshot("_xid", "_snapshot")))
GROUP BY 1, 2, 3, 4 LIMIT ALL OFFSET 0) AS _grouped) AS _typed), _outcome AS
(SELECT "bucket" AS "bucket", "id" AS "id", "inner_id" AS "inner_id", "origin" AS "origin", "k1" AS "k1",
    CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) AS "n", CAST(coalesce(sum("s_ad6433ef1e8008fe" * "_sign"), 0) AS
    bigint) AS "s_ad6433ef1e8008fe", CAST(coalesce(sum("s_68f93af7acc4ee5d" * "_sign"), 0) AS bigint) AS
    "s_68f93af7acc4ee5d", CAST(CASE WHEN (sum("s_68f93af7acc4ee5d" * "_sign") > 0) THEN sum("s_739cd101b8e4da43" *
    "_sign") END AS numeric) AS "s_739cd101b8e4da43", CAST((CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) < 0 OR
    CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) > 0 AND max(abs("s_739cd101b8e4da43")) FILTER (WHERE "_sign" < 0) >=
    'Infinity') IS true AS boolean) AS "stale", CAST(max("_row") AS tid) AS "_row", CAST(false AS boolean) AS "_lost",
    CAST(sum(0 * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_malformed", CAST(sum("_parts"."n" * "_sign")
    FILTER (WHERE NOT "_is_stored") AS bigint) AS "_growth"
FROM
(SELECT "bucket", "id", "inner_id", "origin", "k1", "n", "s_ad6433ef1e8008fe", "s_68f93af7acc4ee5d",
    "s_739cd101b8e4da43", "_sign", false AS "_is_stored", CAST(NULL AS tid) AS "_row"
FROM _arriving
WHERE (("origin") <@ (CAST(:open AS tstzmultirange)))
UNION ALL
SELECT _found.bucket AS bucket, _found.id AS id, _found.inner_id AS inner_id, _found.origin AS origin, _found.k1 AS k1,
    _found.n AS n, _found.s_ad6433ef1e8008fe AS s_ad6433ef1e8008fe, _found.s_68f93af7acc4ee5d AS s_68f93af7acc4ee5d,
    _found.s_739cd101b8e4da43 AS s_739cd101b8e4da43, 1, true AS anon_1, _found.ctid AS ctid
FROM
(SELECT DISTINCT "bucket", "id", "inner_id", "origin"
FROM _arriving
WHERE (("origin") <@ (CAST(:open AS tstzmultirange)))) AS _wanted JOIN LATERAL
(SELECT transformd.top_products_14e21a602dedfb7d.bucket AS bucket, transformd.top_products_14e21a602dedfb7d.id AS id,
    transformd.top_products_14e21a602dedfb7d.inner_id AS inner_id, transformd.top_products_14e21a602dedfb7d.origin AS
    origin, transformd.top_products_14e21a602dedfb7d.k1 AS k1, transformd.top_products_14e21a602dedfb7d.n AS n,
    transformd.top_products_14e21a602dedfb7d.s_ad6433ef1e8008fe AS s_ad6433ef1e8008fe,
    transformd.top_products_14e21a602dedfb7d.s_68f93af7acc4ee5d AS s_68f93af7acc4ee5d,
    transformd.top_products_14e21a602dedfb7d.s_739cd101b8e4da43 AS s_739cd101b8e4da43,
    transformd.top_products_14e21a602dedfb7d.stale AS stale, transformd.top_products_14e21a602dedfb7d.ctid AS ctid
FROM transformd.top_products_14e21a602dedfb7d
WHERE transformd.top_products_14e21a602dedfb7d.bucket = "_wanted"."bucket" AND
    transformd.top_products_14e21a602dedfb7d.id = "_wanted"."id" AND transformd.top_products_14e21a602dedfb7d.inner_id =
    "_wanted"."inner_id" AND transformd.top_products_14e21a602dedfb7d.origin = "_wanted"."origin" LIMIT ALL OFFSET 0) AS
    _found ON true) AS _parts
GROUP BY 1, 2, 3, 4, 5), _added AS (INSERT INTO transformd.top_products_14e21a602dedfb7d (bucket, id, inner_id, origin,
    k1, n, s_ad6433ef1e8008fe, s_68f93af7acc4ee5d, s_739cd101b8e4da43, stale)
SELECT "bucket", "id", "inner_id", "origin", "k1", "n", "s_ad6433ef1e8008fe", "s_68f93af7acc4ee5d",
    "s_739cd101b8e4da43", "stale"
FROM _outcome
WHERE "_row" IS NULL AND "n" != 0), _updated AS (UPDATE transformd.top_products_14e21a602dedfb7d SET n=_outcome."n",
    s_ad6433ef1e8008fe=_outcome."s_ad6433ef1e8008fe", s_68f93af7acc4ee5d=_outcome."s_68f93af7acc4ee5d",
    s_739cd101b8e4da43=_outcome."s_739cd101b8e4da43", stale=_outcome."stale"
FROM _outcome
WHERE transformd.top_products_14e21a602dedfb7d.ctid = _outcome."_row" AND _outcome."n" != 0), _removed AS (DELETE
FROM transformd.top_products_14e21a602dedfb7d
WHERE ctid = ANY(ARRAY(SELECT "_row"
FROM _outcome
WHERE "n" = 0)))
SELECT
(SELECT CAST(coalesce(sum("n"), 0) AS bigint) AS coalesce_1
FROM _arriving) AS anon_2,
(SELECT CAST(coalesce(sum(CASE WHEN (("origin") <@ (CAST(:sealed AS tstzmultirange))) THEN "n" END), 0) AS bigint) AS
    coalesce_2
FROM _arriving) AS anon_3,
(SELECT CAST(coalesce(sum(_outcome."_malformed"), 0) AS bigint) AS coalesce_3
FROM _outcome) AS anon_4, ARRAY(SELECT DISTINCT _outcome."origin"
FROM _outcome
WHERE _outcome."_lost") AS anon_5, ARRAY(SELECT DISTINCT _every.bucket
FROM
(SELECT _both.bucket AS bucket, _both.id AS id
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id
FROM _outcome
UNION
SELECT _outcome."origin" AS origin, _outcome."id" AS id
FROM _outcome) AS _both) AS _every) AS anon_6, ARRAY(SELECT _first.bucket
FROM
(SELECT _both.bucket AS bucket, _both.id AS id
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id
FROM _outcome
UNION
SELECT _outcome."origin" AS origin, _outcome."id" AS id
FROM _outcome) AS _both LIMIT 20001) AS _first) AS anon_7, ARRAY(SELECT _first.id
FROM
(SELECT _both.bucket AS bucket, _both.id AS id
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id
FROM _outcome
UNION
SELECT _outcome."origin" AS origin, _outcome."id" AS id
FROM _outcome) AS _both LIMIT 20001) AS _first) AS anon_8, ARRAY(SELECT DISTINCT _every.origin
FROM
(SELECT _outcome."origin" AS origin, _outcome."id" AS id, CAST(ARRAY[] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale") AS _every) AS anon_9, ARRAY(SELECT _first.origin
FROM
(SELECT _outcome."origin" AS origin, _outcome."id" AS id, CAST(ARRAY[] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_10, ARRAY(SELECT _first.id
FROM
(SELECT _outcome."origin" AS origin, _outcome."id" AS id, CAST(ARRAY[] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_11, ARRAY(SELECT to_json(_first.keys) AS to_json_1
FROM
(SELECT _outcome."origin" AS origin, _outcome."id" AS id, CAST(ARRAY[] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_12, ARRAY(SELECT ROW(_outcome."bucket",
    CAST(coalesce(sum(_outcome."_growth"), 0) AS bigint)) AS anon_14
FROM _outcome
GROUP BY _outcome."bucket") AS anon_13, 0, 0, 0

-- top_products: publish
WITH _rows AS
(SELECT CAST(nullif("bucket", CAST('-infinity' AS timestamptz)) AS timestamptz) AS c0, CAST("n" AS bigint) AS c1,
    CAST((SELECT coalesce(jsonb_object_agg("_name", "_value"), '{}') AS coalesce_1
FROM
(SELECT CASE WHEN count(*) OVER (PARTITION BY "_name") > 1 THEN "_exact" ELSE "_name" END AS "_name", "_value"
FROM
(SELECT concat_ws('|', CAST("k1" AS text)) AS "_name", CAST(to_jsonb("k1") AS text) AS "_exact",
    jsonb_build_object('doc_count', "n", 'revenue', CAST(coalesce("s_e86368f10dc802cd", 0) AS numeric),
    'last_year_doc_count', CAST(coalesce("s_ad6433ef1e8008fe", 0) AS bigint), 'last_year_revenue',
    CAST(coalesce("s_739cd101b8e4da43", 0) AS numeric)) AS "_value", true AS "_keep"
FROM
(SELECT "bucket", "id", "inner_id", "k1", "n", "s_4f4b6babd51b5730", "s_e86368f10dc802cd"
FROM transformd.top_products_8309b1d9782f578c
WHERE "top_products_8309b1d9782f578c"."bucket" = "_cells0"."bucket" AND "top_products_8309b1d9782f578c"."id" =
    "_cells0"."id" LIMIT ALL OFFSET 0) AS _cells1 LEFT OUTER JOIN LATERAL
(SELECT "s_ad6433ef1e8008fe", "s_68f93af7acc4ee5d", "s_739cd101b8e4da43"
FROM
(SELECT "bucket" AS "bucket", "id" AS "id", "inner_id" AS "inner_id", "k1" AS "k1", CAST(coalesce(sum("n"), 0) AS
    bigint) AS "n", CAST(coalesce(sum("s_ad6433ef1e8008fe"), 0) AS bigint) AS "s_ad6433ef1e8008fe",
    CAST(coalesce(sum("s_68f93af7acc4ee5d"), 0) AS bigint) AS "s_68f93af7acc4ee5d", CAST(CASE WHEN
    (sum("s_68f93af7acc4ee5d") > 0) THEN sum("s_739cd101b8e4da43") END AS numeric) AS "s_739cd101b8e4da43"
FROM transformd.top_products_14e21a602dedfb7d
WHERE "top_products_14e21a602dedfb7d"."bucket" = "_cells1"."bucket" AND "top_products_14e21a602dedfb7d"."id" =
    "_cells1"."id" AND "top_products_14e21a602dedfb7d"."inner_id" = "_cells1"."inner_id"
GROUP BY 1, 2, 3, 4 LIMIT ALL OFFSET 0) AS _cell) AS _14e21a602dedfb7d ON true
WHERE "n" > 0 ORDER BY coalesce("s_e86368f10dc802cd", 0) DESC NULLS LAST, ("k1") COLLATE "C" ASC NULLS LAST LIMIT 10) AS
    _shown
WHERE "_keep") AS _named) AS jsonb) AS c2, ("n" > 0) IS true AS "_keep", "bucket", "id", "n", "_cells0"."ctid" AS "_row"
FROM
(SELECT _found.bucket AS bucket, _found.id AS id, _found.n AS n, _found.stale AS stale, _found.ctid AS ctid
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id) JOIN LATERAL
(SELECT transformd.top_products_ca81ea587fc93bd4.bucket AS bucket, transformd.top_products_ca81ea587fc93bd4.id AS id,
    transformd.top_products_ca81ea587fc93bd4.n AS n, transformd.top_products_ca81ea587fc93bd4.stale AS stale,
    transformd.top_products_ca81ea587fc93bd4.ctid AS ctid
FROM transformd.top_products_ca81ea587fc93bd4
WHERE transformd.top_products_ca81ea587fc93bd4.bucket = _listed._bucket AND transformd.top_products_ca81ea587fc93bd4.id
    = _listed._id LIMIT ALL OFFSET 0) AS _found ON true) AS _cells0), _written AS (INSERT INTO "public"."top_products"
    AS _dest ("month", "doc_count", "products")
SELECT "c0", "c1", "c2"
FROM _rows
WHERE "_keep"
ON CONFLICT ("month") DO UPDATE SET "doc_count" = "excluded"."doc_count", "products" = "excluded"."products"
WHERE "excluded"."doc_count" IS DISTINCT
FROM "_dest"."doc_count" OR "excluded"."products" IS DISTINCT
FROM "_dest"."products" RETURNING 1)
SELECT
(SELECT count(*) AS count_1
FROM _written) AS anon_1,
(SELECT count(*) AS count_2
FROM _rows
WHERE NOT "_keep") AS anon_2

