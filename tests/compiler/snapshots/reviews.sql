-- reviews_hourly_a2047660685e6799: create
--   k0: round 3600000000us calendar Europe/Berlin 0("created_at") or none
--   k1: "product_id" or none
--   n: count()
--   s_26db35eb75f0dce7: count("stars")
--   s_1d655cffe5716c57: sum("stars")
CREATE TABLE "transformd"."reviews_hourly_a2047660685e6799" ("bucket" timestamptz, "id" bytea, "k1" bigint, "n" bigint,
    "s_26db35eb75f0dce7" bigint, "s_1d655cffe5716c57" numeric, stale boolean NOT NULL, PRIMARY KEY (bucket, id)) WITH
    (fillfactor = 90)

-- reviews_hourly_a2047660685e6799: read listed cells
SELECT "bucket", record_send(ROW(CAST("k1" AS bigint))) AS "id", "k1", "n", "s_26db35eb75f0dce7", "s_1d655cffe5716c57",
    1 AS "_sign"
FROM
(SELECT CAST("_grouped"."k1" AS bigint) AS "k1", "_grouped"."bucket" AS "bucket", "_grouped"."n" AS "n",
    "_grouped"."s_26db35eb75f0dce7" AS "s_26db35eb75f0dce7", "_grouped"."s_1d655cffe5716c57" AS "s_1d655cffe5716c57"
FROM unnest(CAST(:seek_buckets AS timestamptz[]), CAST(:seek_starts AS timestamptz[]), CAST(:seek_ends AS
    timestamptz[])) AS _seek(_bucket, _start, _end) JOIN LATERAL
(SELECT "reviews"."product_id" AS "k1", "_seek"."_bucket" AS "bucket", CAST(count(*) AS bigint) AS "n",
    CAST(count("reviews"."stars") AS bigint) AS "s_26db35eb75f0dce7", CAST(sum("reviews"."stars") AS numeric) AS
    "s_1d655cffe5716c57"
FROM "public"."reviews"
WHERE (("reviews"."verified") = (CAST('True' AS boolean))) AND "reviews"."created_at" >= "_seek"."_start" AND
    "reviews"."created_at" < "_seek"."_end" AND (("reviews"."product_id") = ANY(CAST(:k1_values AS bigint[])) OR
    CAST(:k1_null AS boolean) AND "reviews"."product_id" IS NULL)
GROUP BY 1 LIMIT ALL OFFSET 0) AS _grouped ON true) AS _typed
WHERE ("bucket", record_send(ROW(CAST("k1" AS bigint)))) IN
(SELECT _listed._bucket, _listed._id
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id))

-- reviews_hourly_a2047660685e6799: merge
WITH _arriving AS
(SELECT "bucket", record_send(ROW(CAST("k1" AS bigint))) AS "id", "k1", "n", "s_26db35eb75f0dce7", "s_1d655cffe5716c57",
    "_sign"
FROM
(SELECT CAST("_grouped"."k1" AS bigint) AS "k1", coalesce("_grouped"."bucket", CAST('-infinity' AS timestamptz)) AS
    "bucket", "_grouped"."_sign" AS "_sign", "_grouped"."n" AS "n", "_grouped"."s_26db35eb75f0dce7" AS
    "s_26db35eb75f0dce7", "_grouped"."s_1d655cffe5716c57" AS "s_1d655cffe5716c57"
FROM
(SELECT "reviews"."product_id" AS "k1", "_origin" AS "bucket", "_sign" AS "_sign", CAST(count(*) AS bigint) AS "n",
    CAST(count("reviews"."stars") AS bigint) AS "s_26db35eb75f0dce7", CAST(sum("reviews"."stars") AS numeric) AS
    "s_1d655cffe5716c57"
FROM
(SELECT "product_id" AS "_capture_0_log_1", "stars" AS "_capture_0_log_2", "verified" AS "_capture_0_log_3",
    "created_at" AS "_capture_0_log_4", "_sign", "_xid", "_logged_at", "_entry", "_kept", "_logged_in", coalesce(CASE
    WHEN (CASE WHEN ("reviews"."created_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "reviews"."created_at"
    < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "reviews"."created_at" END < CAST('4713-01-01T00:06:32Z BC' AS
    timestamptz)) THEN CAST('4713-01-01T00:00:00Z BC' AS timestamptz) ELSE
    date_bin((CAST('{"1:00:00.000000","17568000:00:00.000000","1:00:00.000000"}' AS interval[]))[width_bucket(CASE WHEN
    ("reviews"."created_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "reviews"."created_at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "reviews"."created_at" END,
    CAST('{"-infinity","1893-03-31T23:06:32Z","1893-04-01T00:00:00Z"}' AS timestamptz[]))], CASE WHEN
    ("reviews"."created_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "reviews"."created_at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "reviews"."created_at" END, (CAST('{"0001-12-31T23:06:32Z
    BC","1893-03-31T22:06:32Z","1893-04-01T00:00:00Z"}' AS timestamptz[]))[width_bucket(CASE WHEN
    ("reviews"."created_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "reviews"."created_at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "reviews"."created_at" END,
    CAST('{"-infinity","1893-03-31T23:06:32Z","1893-04-01T00:00:00Z"}' AS timestamptz[]))]) END, CAST('-infinity' AS
    timestamptz)) AS "_origin"
FROM
(SELECT CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[1] AS timestamp with time zone) AS "created_at",
    CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[2] AS integer) AS "product_id", CAST((CASE WHEN ("_sign" >
    0) THEN "new" ELSE "old" END)[3] AS integer) AS "stars", CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[4]
    AS boolean) AS "verified", "_sign" AS "_sign", "xid" AS "_xid", "logged_at" AS "_logged_at", "capture_0_log"."ctid"
    AS "_entry", "new" IS NOT NULL AS "_kept", "member" AS "_logged_in"
FROM "transformd"."capture_0_log" JOIN unnest(CAST('{-1,1}' AS int[])) AS _images(_sign) ON true
WHERE CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END IS NOT NULL AND "buckets" IS NULL AND (xid >=
    pg_snapshot_xmax(CAST(:snapshot AS pg_snapshot)) OR xid = ANY(ARRAY(SELECT pg_snapshot_xip(CAST(:snapshot AS
    pg_snapshot))))) AND ('reader' = ANY(string_to_array(coalesce(old[0], new[0]), ','))) IS NOT FALSE AND CASE WHEN
    buckets IS NULL THEN old IS NULL OR new IS NULL OR old[1] IS DISTINCT
FROM new[1] OR old[2] IS DISTINCT
FROM new[2] OR old[3] IS DISTINCT
FROM new[3] OR old[4] IS DISTINCT
FROM new[4] ELSE coalesce(rows_kept, -1) < 0 OR rows_kept & 30 <> 0 END LIMIT ALL OFFSET 0) AS "reviews" LIMIT ALL
    OFFSET 0) AS capture_0_log JOIN LATERAL
(SELECT "_capture_0_log_1" AS "product_id", "_capture_0_log_2" AS "stars", "_capture_0_log_3" AS "verified",
    "_capture_0_log_4" AS "created_at") AS "reviews" ON true
WHERE (("reviews"."verified") = (CAST('True' AS boolean))) AND ("reviews"."created_at" IS NULL OR NOT
    ("reviews"."created_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "reviews"."created_at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) OR "reviews"."created_at" < CAST(:frontier AS timestamptz)) AND
    ("_origin" > CAST('-infinity' AS timestamptz) AND "_logged_at" - CASE WHEN (CAST(:formerly_aged AS timestamptz) >
    "_origin") THEN CAST(:former_age AS interval) ELSE (CAST(:ages AS interval[]))[width_bucket("_logged_at",
    CAST(:ages_from AS timestamptz[]))] END > "_origin") IS NOT true AND NOT (EXISTS
(SELECT *
FROM unnest(CAST(:built_ranges AS tstzmultirange[]), CAST(:built_snapshots AS pg_snapshot[])) AS _built(_range,
    _snapshot)
WHERE (("_origin") <@ ("_range")) AND pg_visible_in_snapshot("_xid", "_snapshot")))
GROUP BY 1, 2, 3 LIMIT ALL OFFSET 0) AS _grouped) AS _typed), _outcome AS
(SELECT "bucket" AS "bucket", "id" AS "id", "k1" AS "k1", CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) AS "n",
    CAST(coalesce(sum("s_26db35eb75f0dce7" * "_sign"), 0) AS bigint) AS "s_26db35eb75f0dce7", CAST(CASE WHEN
    (sum("s_26db35eb75f0dce7" * "_sign") > 0) THEN sum("s_1d655cffe5716c57" * "_sign") END AS numeric) AS
    "s_1d655cffe5716c57", CAST((CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) < 0 OR CAST(coalesce(sum("n" * "_sign"),
    0) AS bigint) > 0 AND false) IS true AS boolean) AS "stale", CAST(max("_row") AS tid) AS "_row", CAST(false AS
    boolean) AS "_lost", CAST(sum(0 * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_malformed",
    CAST(sum("_parts"."n" * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_growth"
FROM
(SELECT "bucket", "id", "k1", "n", "s_26db35eb75f0dce7", "s_1d655cffe5716c57", "_sign", false AS "_is_stored", CAST(NULL
    AS tid) AS "_row"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))
UNION ALL
SELECT _found.bucket AS bucket, _found.id AS id, _found.k1 AS k1, _found.n AS n, _found.s_26db35eb75f0dce7 AS
    s_26db35eb75f0dce7, _found.s_1d655cffe5716c57 AS s_1d655cffe5716c57, 1, true AS anon_1, _found.ctid AS ctid
FROM
(SELECT DISTINCT "bucket", "id"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))) AS _wanted JOIN LATERAL
(SELECT transformd.reviews_hourly_a2047660685e6799.bucket AS bucket, transformd.reviews_hourly_a2047660685e6799.id AS
    id, transformd.reviews_hourly_a2047660685e6799.k1 AS k1, transformd.reviews_hourly_a2047660685e6799.n AS n,
    transformd.reviews_hourly_a2047660685e6799.s_26db35eb75f0dce7 AS s_26db35eb75f0dce7,
    transformd.reviews_hourly_a2047660685e6799.s_1d655cffe5716c57 AS s_1d655cffe5716c57,
    transformd.reviews_hourly_a2047660685e6799.stale AS stale, transformd.reviews_hourly_a2047660685e6799.ctid AS ctid
FROM transformd.reviews_hourly_a2047660685e6799
WHERE transformd.reviews_hourly_a2047660685e6799.bucket = "_wanted"."bucket" AND
    transformd.reviews_hourly_a2047660685e6799.id = "_wanted"."id" LIMIT ALL OFFSET 0) AS _found ON true) AS _parts
GROUP BY 1, 2, 3), _added AS (INSERT INTO transformd.reviews_hourly_a2047660685e6799 (bucket, id, k1, n,
    s_26db35eb75f0dce7, s_1d655cffe5716c57, stale)
SELECT "bucket", "id", "k1", "n", "s_26db35eb75f0dce7", "s_1d655cffe5716c57", "stale"
FROM _outcome
WHERE "_row" IS NULL AND "n" != 0), _updated AS (UPDATE transformd.reviews_hourly_a2047660685e6799 SET n=_outcome."n",
    s_26db35eb75f0dce7=_outcome."s_26db35eb75f0dce7", s_1d655cffe5716c57=_outcome."s_1d655cffe5716c57",
    stale=_outcome."stale"
FROM _outcome
WHERE transformd.reviews_hourly_a2047660685e6799.ctid = _outcome."_row")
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

-- reviews_hourly: publish
WITH _rows AS
(SELECT CAST(nullif("bucket", CAST('-infinity' AS timestamptz)) AS timestamptz) AS c0, CAST("k1" AS bigint) AS c1,
    CAST("n" AS bigint) AS c2, CAST(((CAST(CASE WHEN abs(coalesce("s_1d655cffe5716c57", 0)) >
    CAST('1.7976931348623157e308' AS numeric) THEN (coalesce("s_1d655cffe5716c57", 0)) * CAST('Infinity' AS numeric)
    WHEN abs(coalesce("s_1d655cffe5716c57", 0)) < CAST('5e-324' AS numeric) THEN 0 ELSE coalesce("s_1d655cffe5716c57",
    0) END AS float8)) / (nullif(CAST(coalesce("s_26db35eb75f0dce7", 0) AS float8), 0))) AS double precision) AS c3,
    ("n" > 0) IS true AS "_keep", "bucket", "id", "n", "_cells0"."ctid" AS "_row"
FROM
(SELECT _found.bucket AS bucket, _found.id AS id, _found.k1 AS k1, _found.n AS n, _found.s_26db35eb75f0dce7 AS
    s_26db35eb75f0dce7, _found.s_1d655cffe5716c57 AS s_1d655cffe5716c57, _found.stale AS stale, _found.ctid AS ctid
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id) JOIN LATERAL
(SELECT transformd.reviews_hourly_a2047660685e6799.bucket AS bucket, transformd.reviews_hourly_a2047660685e6799.id AS
    id, transformd.reviews_hourly_a2047660685e6799.k1 AS k1, transformd.reviews_hourly_a2047660685e6799.n AS n,
    transformd.reviews_hourly_a2047660685e6799.s_26db35eb75f0dce7 AS s_26db35eb75f0dce7,
    transformd.reviews_hourly_a2047660685e6799.s_1d655cffe5716c57 AS s_1d655cffe5716c57,
    transformd.reviews_hourly_a2047660685e6799.stale AS stale, transformd.reviews_hourly_a2047660685e6799.ctid AS ctid
FROM transformd.reviews_hourly_a2047660685e6799
WHERE transformd.reviews_hourly_a2047660685e6799.bucket = _listed._bucket AND
    transformd.reviews_hourly_a2047660685e6799.id = _listed._id LIMIT ALL OFFSET 0) AS _found ON true) AS _cells0),
    _written AS (INSERT INTO "public"."reviews_hourly" AS _dest ("hour", "product", "doc_count", "avg_stars")
SELECT "c0", "c1", "c2", "c3"
FROM _rows
WHERE "_keep"
ON CONFLICT ("hour", "product") DO UPDATE SET "doc_count" = "excluded"."doc_count", "avg_stars" = "excluded"."avg_stars"
WHERE "excluded"."doc_count" IS DISTINCT
FROM "_dest"."doc_count" OR "excluded"."avg_stars" IS DISTINCT
FROM "_dest"."avg_stars" AND (greatest(abs("excluded"."avg_stars"), abs("_dest"."avg_stars"), CAST('1e-290' AS float8))
    < CAST('1e+307' AS float8) AND abs("excluded"."avg_stars" - "_dest"."avg_stars") <=
    greatest(abs("excluded"."avg_stars"), abs("_dest"."avg_stars"), CAST('1e-290' AS float8)) * 0) IS NOT true RETURNING
    1)
SELECT
(SELECT count(*) AS count_1
FROM _written) AS anon_1,
(SELECT count(*) AS count_2
FROM _rows
WHERE NOT "_keep") AS anon_2

