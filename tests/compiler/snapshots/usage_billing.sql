-- usage_billing_ce1e4faec72a762c: create
--   k0: round 1M+0 calendar America/New_York 0("used_at") or none
--   k1: "customer_id" or none
--   k2: "meter" or none
--   n: count()
--   s_783c92eded32c953: count("quantity")
--   s_60993a2103f925ab: sum("quantity")
--   s_362ac6bed66c3822: count(sql "quantity * unit_price")
--   s_270c97a0bebae3ac: sum(sql "quantity * unit_price")
--   s_3524bc6ef24f433e: max("used_at")
CREATE TABLE "transformd"."usage_billing_ce1e4faec72a762c" ("bucket" timestamptz, "id" bytea, "k1" bigint, "k2" text,
    "n" bigint, "s_783c92eded32c953" bigint, "s_60993a2103f925ab" numeric, "s_362ac6bed66c3822" bigint,
    "s_270c97a0bebae3ac" numeric, "s_3524bc6ef24f433e" timestamptz, stale boolean NOT NULL, PRIMARY KEY (bucket, id))
    WITH (fillfactor = 90)

-- usage_billing_ce1e4faec72a762c: read listed cells
SELECT "bucket", CASE WHEN (length(record_send(ROW(CAST("k1" AS bigint), CAST("k2" AS text)))) > 160) THEN
    sha256(record_send(ROW(CAST("k1" AS bigint), CAST("k2" AS text)))) ELSE record_send(ROW(CAST("k1" AS bigint),
    CAST("k2" AS text))) END AS "id", "k1", "k2", "n", "s_783c92eded32c953", "s_60993a2103f925ab", "s_362ac6bed66c3822",
    "s_270c97a0bebae3ac", "s_3524bc6ef24f433e", 1 AS "_sign"
FROM
(SELECT CAST("_grouped"."k1" AS bigint) AS "k1", CAST("_grouped"."k2" AS text) AS "k2", "_grouped"."bucket" AS "bucket",
    "_grouped"."n" AS "n", "_grouped"."s_783c92eded32c953" AS "s_783c92eded32c953", "_grouped"."s_60993a2103f925ab" AS
    "s_60993a2103f925ab", "_grouped"."s_362ac6bed66c3822" AS "s_362ac6bed66c3822", "_grouped"."s_270c97a0bebae3ac" AS
    "s_270c97a0bebae3ac", "_grouped"."s_3524bc6ef24f433e" AS "s_3524bc6ef24f433e"
FROM unnest(CAST(:seek_buckets AS timestamptz[]), CAST(:seek_starts AS timestamptz[]), CAST(:seek_ends AS
    timestamptz[])) AS _seek(_bucket, _start, _end) JOIN LATERAL
(SELECT "usage_events"."customer_id" AS "k1", "usage_events"."meter" AS "k2", "_seek"."_bucket" AS "bucket",
    CAST(count(*) AS bigint) AS "n", CAST(count(*) AS bigint) AS "s_783c92eded32c953",
    CAST(sum("usage_events"."quantity") AS numeric) AS "s_60993a2103f925ab", CAST(count((quantity * unit_price )) AS
    bigint) AS "s_362ac6bed66c3822", CAST(sum((quantity * unit_price )) AS numeric) AS "s_270c97a0bebae3ac",
    CAST(max(CASE WHEN ("usage_events"."used_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND
    "usage_events"."used_at" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "usage_events"."used_at" END) AS
    timestamptz) AS "s_3524bc6ef24f433e"
FROM "public"."usage_events"
WHERE (("usage_events"."billable") = (CAST('True' AS boolean))) AND "usage_events"."used_at" >= "_seek"."_start" AND
    "usage_events"."used_at" < "_seek"."_end" AND (("usage_events"."customer_id") = ANY(CAST(:k1_values AS bigint[])) OR
    CAST(:k1_null AS boolean) AND "usage_events"."customer_id" IS NULL) AND (("usage_events"."meter") =
    ANY(CAST(:k2_values AS text[])) OR CAST(:k2_null AS boolean) AND "usage_events"."meter" IS NULL)
GROUP BY 1, 2 LIMIT ALL OFFSET 0) AS _grouped ON true) AS _typed
WHERE ("bucket", CASE WHEN (length(record_send(ROW(CAST("k1" AS bigint), CAST("k2" AS text)))) > 160) THEN
    sha256(record_send(ROW(CAST("k1" AS bigint), CAST("k2" AS text)))) ELSE record_send(ROW(CAST("k1" AS bigint),
    CAST("k2" AS text))) END) IN
(SELECT _listed._bucket, _listed._id
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id))

-- usage_billing_ce1e4faec72a762c: merge
WITH _arriving AS
(SELECT "bucket", CASE WHEN (length(record_send(ROW(CAST("k1" AS bigint), CAST("k2" AS text)))) > 160) THEN
    sha256(record_send(ROW(CAST("k1" AS bigint), CAST("k2" AS text)))) ELSE record_send(ROW(CAST("k1" AS bigint),
    CAST("k2" AS text))) END AS "id", "k1", "k2", "n", "s_783c92eded32c953", "s_60993a2103f925ab", "s_362ac6bed66c3822",
    "s_270c97a0bebae3ac", "s_3524bc6ef24f433e", "_sign"
FROM
(SELECT CAST("_grouped"."k1" AS bigint) AS "k1", CAST("_grouped"."k2" AS text) AS "k2", coalesce("_grouped"."bucket",
    CAST('-infinity' AS timestamptz)) AS "bucket", "_grouped"."_sign" AS "_sign", "_grouped"."n" AS "n",
    "_grouped"."s_783c92eded32c953" AS "s_783c92eded32c953", "_grouped"."s_60993a2103f925ab" AS "s_60993a2103f925ab",
    "_grouped"."s_362ac6bed66c3822" AS "s_362ac6bed66c3822", "_grouped"."s_270c97a0bebae3ac" AS "s_270c97a0bebae3ac",
    "_grouped"."s_3524bc6ef24f433e" AS "s_3524bc6ef24f433e"
FROM
(SELECT "usage_events"."customer_id" AS "k1", "usage_events"."meter" AS "k2", "_origin" AS "bucket", "_sign" AS "_sign",
    CAST(count(*) AS bigint) AS "n", CAST(count(*) AS bigint) AS "s_783c92eded32c953",
    CAST(sum("usage_events"."quantity") AS numeric) AS "s_60993a2103f925ab", CAST(count((quantity * unit_price )) AS
    bigint) AS "s_362ac6bed66c3822", CAST(sum((quantity * unit_price )) AS numeric) AS "s_270c97a0bebae3ac",
    CAST(max(CASE WHEN ("usage_events"."used_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND
    "usage_events"."used_at" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "usage_events"."used_at" END) AS
    timestamptz) AS "s_3524bc6ef24f433e"
FROM
(SELECT "used_at" AS "_capture_0_log_2", "customer_id" AS "_capture_0_log_3", "meter" AS "_capture_0_log_4", "quantity"
    AS "_capture_0_log_5", "unit_price" AS "_capture_0_log_6", "billable" AS "_capture_0_log_7", "_sign", "_xid",
    "_logged_at", "_entry", "_kept", "_logged_in", coalesce(CASE WHEN (CASE WHEN ("usage_events"."used_at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "usage_events"."used_at" < CAST('290000-01-01T00:00:00Z' AS
    timestamptz)) THEN "usage_events"."used_at" END < CAST('4713-01-01T04:56:02Z BC' AS timestamptz)) THEN
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) ELSE CASE WHEN (CASE WHEN ("usage_events"."used_at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "usage_events"."used_at" < CAST('290000-01-01T00:00:00Z' AS
    timestamptz)) THEN "usage_events"."used_at" END < (CAST('{... 501252403df6dde1}' AS
    timestamptz[]))[width_bucket(CASE WHEN ("usage_events"."used_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz)
    AND "usage_events"."used_at" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "usage_events"."used_at" END,
    CAST('{... eda1bd58929bcded}' AS timestamptz[]))]) THEN (CAST('{... 84f51b9830de952b}' AS
    timestamptz[]))[width_bucket(CASE WHEN ("usage_events"."used_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz)
    AND "usage_events"."used_at" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "usage_events"."used_at" END,
    CAST('{... eda1bd58929bcded}' AS timestamptz[]))] ELSE timezone((CAST('{... 87a3d77d330ffcf3}' AS
    interval[]))[width_bucket(CASE WHEN ("usage_events"."used_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND
    "usage_events"."used_at" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "usage_events"."used_at" END,
    CAST('{... eda1bd58929bcded}' AS timestamptz[]))], date_trunc('month', timezone((CAST('{... 87a3d77d330ffcf3}' AS
    interval[]))[width_bucket(CASE WHEN ("usage_events"."used_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND
    "usage_events"."used_at" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "usage_events"."used_at" END,
    CAST('{... eda1bd58929bcded}' AS timestamptz[]))], CASE WHEN ("usage_events"."used_at" >= CAST('4713-01-01T00:00:00Z
    BC' AS timestamptz) AND "usage_events"."used_at" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN
    "usage_events"."used_at" END))) END END, CAST('-infinity' AS timestamptz)) AS "_origin"
FROM
(SELECT CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[1] AS boolean) AS "billable", CAST((CASE WHEN ("_sign"
    > 0) THEN "new" ELSE "old" END)[2] AS bigint) AS "customer_id", CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old"
    END)[3] AS text) AS "meter", CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[4] AS numeric) AS "quantity",
    CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[5] AS numeric) AS "unit_price", CAST((CASE WHEN ("_sign" >
    0) THEN "new" ELSE "old" END)[6] AS timestamp with time zone) AS "used_at", "_sign" AS "_sign", "xid" AS "_xid",
    "logged_at" AS "_logged_at", "capture_0_log"."ctid" AS "_entry", "new" IS NOT NULL AS "_kept", "member" AS
    "_logged_in"
FROM "transformd"."capture_0_log" JOIN unnest(CAST('{-1,1}' AS int[])) AS _images(_sign) ON true
WHERE CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END IS NOT NULL AND "buckets" IS NULL AND (xid >=
    pg_snapshot_xmax(CAST(:snapshot AS pg_snapshot)) OR xid = ANY(ARRAY(SELECT pg_snapshot_xip(CAST(:snapshot AS
    pg_snapshot))))) AND ('reader' = ANY(string_to_array(coalesce(old[0], new[0]), ','))) IS NOT FALSE AND CASE WHEN
    buckets IS NULL THEN old IS NULL OR new IS NULL OR old[1] IS DISTINCT
FROM new[1] OR old[2] IS DISTINCT
FROM new[2] OR old[3] IS DISTINCT
FROM new[3] OR old[4] IS DISTINCT
FROM new[4] OR old[5] IS DISTINCT
FROM new[5] OR old[6] IS DISTINCT
FROM new[6] ELSE coalesce(rows_kept, -1) < 0 OR rows_kept & 126 <> 0 END LIMIT ALL OFFSET 0) AS "usage_events" LIMIT ALL
    OFFSET 0) AS capture_0_log JOIN LATERAL
(SELECT "_capture_0_log_2" AS "used_at", "_capture_0_log_3" AS "customer_id", "_capture_0_log_4" AS "meter",
    "_capture_0_log_5" AS "quantity", "_capture_0_log_6" AS "unit_price", "_capture_0_log_7" AS "billable") AS
    "usage_events" ON true
WHERE (("usage_events"."billable") = (CAST('True' AS boolean))) AND (NOT ("usage_events"."used_at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "usage_events"."used_at" < CAST('290000-01-01T00:00:00Z' AS
    timestamptz)) OR "usage_events"."used_at" < CAST(:frontier AS timestamptz)) AND ("_origin" > CAST('-infinity' AS
    timestamptz) AND "_logged_at" - CASE WHEN (CAST(:formerly_aged AS timestamptz) > "_origin") THEN CAST(:former_age AS
    interval) ELSE (CAST(:ages AS interval[]))[width_bucket("_logged_at", CAST(:ages_from AS timestamptz[]))] END >
    "_origin") IS NOT true AND NOT (EXISTS
(SELECT *
FROM unnest(CAST(:built_ranges AS tstzmultirange[]), CAST(:built_snapshots AS pg_snapshot[])) AS _built(_range,
    _snapshot)
WHERE (("_origin") <@ ("_range")) AND pg_visible_in_snapshot("_xid", "_snapshot")))
GROUP BY 1, 2, 3, 4 LIMIT ALL OFFSET 0) AS _grouped) AS _typed), _outcome AS
(SELECT "bucket" AS "bucket", "id" AS "id", "k1" AS "k1", "k2" AS "k2", CAST(coalesce(sum("n" * "_sign"), 0) AS bigint)
    AS "n", CAST(coalesce(sum("s_783c92eded32c953" * "_sign"), 0) AS bigint) AS "s_783c92eded32c953", CAST(CASE WHEN
    (sum("s_783c92eded32c953" * "_sign") > 0) THEN sum("s_60993a2103f925ab" * "_sign") END AS numeric) AS
    "s_60993a2103f925ab", CAST(coalesce(sum("s_362ac6bed66c3822" * "_sign"), 0) AS bigint) AS "s_362ac6bed66c3822",
    CAST(CASE WHEN (sum("s_362ac6bed66c3822" * "_sign") > 0) THEN sum("s_270c97a0bebae3ac" * "_sign") END AS numeric) AS
    "s_270c97a0bebae3ac", CAST(max("s_3524bc6ef24f433e") FILTER (WHERE "_sign" > 0) AS timestamptz) AS
    "s_3524bc6ef24f433e", CAST((CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) < 0 OR CAST(coalesce(sum("n" * "_sign"),
    0) AS bigint) > 0 AND (max(abs("s_60993a2103f925ab")) FILTER (WHERE "_sign" < 0) >= 'Infinity' OR
    max(abs("s_270c97a0bebae3ac")) FILTER (WHERE "_sign" < 0) >= 'Infinity' OR max("s_3524bc6ef24f433e") FILTER (WHERE
    "_sign" < 0) >= max("s_3524bc6ef24f433e") FILTER (WHERE "_sign" > 0))) IS true AS boolean) AS "stale",
    CAST(max("_row") AS tid) AS "_row", CAST(false AS boolean) AS "_lost", CAST(sum(0 * "_sign") FILTER (WHERE NOT
    "_is_stored") AS bigint) AS "_malformed", CAST(sum("_parts"."n" * "_sign") FILTER (WHERE NOT "_is_stored") AS
    bigint) AS "_growth"
FROM
(SELECT "bucket", "id", "k1", "k2", "n", "s_783c92eded32c953", "s_60993a2103f925ab", "s_362ac6bed66c3822",
    "s_270c97a0bebae3ac", "s_3524bc6ef24f433e", "_sign", false AS "_is_stored", CAST(NULL AS tid) AS "_row"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))
UNION ALL
SELECT _found.bucket AS bucket, _found.id AS id, _found.k1 AS k1, _found.k2 AS k2, _found.n AS n,
    _found.s_783c92eded32c953 AS s_783c92eded32c953, _found.s_60993a2103f925ab AS s_60993a2103f925ab,
    _found.s_362ac6bed66c3822 AS s_362ac6bed66c3822, _found.s_270c97a0bebae3ac AS s_270c97a0bebae3ac,
    _found.s_3524bc6ef24f433e AS s_3524bc6ef24f433e, 1, true AS anon_1, _found.ctid AS ctid
FROM
(SELECT DISTINCT "bucket", "id"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))) AS _wanted JOIN LATERAL
(SELECT transformd.usage_billing_ce1e4faec72a762c.bucket AS bucket, transformd.usage_billing_ce1e4faec72a762c.id AS id,
    transformd.usage_billing_ce1e4faec72a762c.k1 AS k1, transformd.usage_billing_ce1e4faec72a762c.k2 AS k2,
    transformd.usage_billing_ce1e4faec72a762c.n AS n, transformd.usage_billing_ce1e4faec72a762c.s_783c92eded32c953 AS
    s_783c92eded32c953, transformd.usage_billing_ce1e4faec72a762c.s_60993a2103f925ab AS s_60993a2103f925ab,
    transformd.usage_billing_ce1e4faec72a762c.s_362ac6bed66c3822 AS s_362ac6bed66c3822,
    transformd.usage_billing_ce1e4faec72a762c.s_270c97a0bebae3ac AS s_270c97a0bebae3ac,
    transformd.usage_billing_ce1e4faec72a762c.s_3524bc6ef24f433e AS s_3524bc6ef24f433e,
    transformd.usage_billing_ce1e4faec72a762c.stale AS stale, transformd.usage_billing_ce1e4faec72a762c.ctid AS ctid
FROM transformd.usage_billing_ce1e4faec72a762c
WHERE transformd.usage_billing_ce1e4faec72a762c.bucket = "_wanted"."bucket" AND
    transformd.usage_billing_ce1e4faec72a762c.id = "_wanted"."id" LIMIT ALL OFFSET 0) AS _found ON true) AS _parts
GROUP BY 1, 2, 3, 4), _added AS (INSERT INTO transformd.usage_billing_ce1e4faec72a762c (bucket, id, k1, k2, n,
    s_783c92eded32c953, s_60993a2103f925ab, s_362ac6bed66c3822, s_270c97a0bebae3ac, s_3524bc6ef24f433e, stale)
SELECT "bucket", "id", "k1", "k2", "n", "s_783c92eded32c953", "s_60993a2103f925ab", "s_362ac6bed66c3822",
    "s_270c97a0bebae3ac", "s_3524bc6ef24f433e", "stale"
FROM _outcome
WHERE "_row" IS NULL AND "n" != 0), _updated AS (UPDATE transformd.usage_billing_ce1e4faec72a762c SET n=_outcome."n",
    s_783c92eded32c953=_outcome."s_783c92eded32c953", s_60993a2103f925ab=_outcome."s_60993a2103f925ab",
    s_362ac6bed66c3822=_outcome."s_362ac6bed66c3822", s_270c97a0bebae3ac=_outcome."s_270c97a0bebae3ac",
    s_3524bc6ef24f433e=_outcome."s_3524bc6ef24f433e", stale=_outcome."stale"
FROM _outcome
WHERE transformd.usage_billing_ce1e4faec72a762c.ctid = _outcome."_row")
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
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k1" AS text), CAST("k2" AS text)] AS text[])
    AS keys
FROM _outcome
WHERE _outcome."stale") AS _every) AS anon_9, ARRAY(SELECT _first.bucket
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k1" AS text), CAST("k2" AS text)] AS text[])
    AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_10, ARRAY(SELECT _first.id
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k1" AS text), CAST("k2" AS text)] AS text[])
    AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_11, ARRAY(SELECT to_json(_first.keys) AS to_json_1
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k1" AS text), CAST("k2" AS text)] AS text[])
    AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_12, ARRAY(SELECT ROW(_outcome."bucket",
    CAST(coalesce(sum(_outcome."_growth"), 0) AS bigint)) AS anon_14
FROM _outcome
GROUP BY _outcome."bucket") AS anon_13, 0, 0, 0

-- usage_billing: publish
WITH _rows AS
(SELECT CAST(nullif("bucket", CAST('-infinity' AS timestamptz)) AS timestamptz) AS c0, CAST("k1" AS bigint) AS c1,
    CAST("k2" AS text) AS c2, CAST("n" AS bigint) AS c3, CAST(coalesce("s_60993a2103f925ab", 0) AS numeric) AS c4,
    CAST(coalesce("s_270c97a0bebae3ac", 0) AS numeric) AS c5, CAST("s_3524bc6ef24f433e" AS timestamptz) AS c6, ("n" > 0)
    IS true AS "_keep", "bucket", "id", "n", "_cells0"."ctid" AS "_row"
FROM
(SELECT _found.bucket AS bucket, _found.id AS id, _found.k1 AS k1, _found.k2 AS k2, _found.n AS n,
    _found.s_783c92eded32c953 AS s_783c92eded32c953, _found.s_60993a2103f925ab AS s_60993a2103f925ab,
    _found.s_362ac6bed66c3822 AS s_362ac6bed66c3822, _found.s_270c97a0bebae3ac AS s_270c97a0bebae3ac,
    _found.s_3524bc6ef24f433e AS s_3524bc6ef24f433e, _found.stale AS stale, _found.ctid AS ctid
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id) JOIN LATERAL
(SELECT transformd.usage_billing_ce1e4faec72a762c.bucket AS bucket, transformd.usage_billing_ce1e4faec72a762c.id AS id,
    transformd.usage_billing_ce1e4faec72a762c.k1 AS k1, transformd.usage_billing_ce1e4faec72a762c.k2 AS k2,
    transformd.usage_billing_ce1e4faec72a762c.n AS n, transformd.usage_billing_ce1e4faec72a762c.s_783c92eded32c953 AS
    s_783c92eded32c953, transformd.usage_billing_ce1e4faec72a762c.s_60993a2103f925ab AS s_60993a2103f925ab,
    transformd.usage_billing_ce1e4faec72a762c.s_362ac6bed66c3822 AS s_362ac6bed66c3822,
    transformd.usage_billing_ce1e4faec72a762c.s_270c97a0bebae3ac AS s_270c97a0bebae3ac,
    transformd.usage_billing_ce1e4faec72a762c.s_3524bc6ef24f433e AS s_3524bc6ef24f433e,
    transformd.usage_billing_ce1e4faec72a762c.stale AS stale, transformd.usage_billing_ce1e4faec72a762c.ctid AS ctid
FROM transformd.usage_billing_ce1e4faec72a762c
WHERE transformd.usage_billing_ce1e4faec72a762c.bucket = _listed._bucket AND
    transformd.usage_billing_ce1e4faec72a762c.id = _listed._id LIMIT ALL OFFSET 0) AS _found ON true) AS _cells0),
    _written AS (INSERT INTO "public"."usage_billing" AS _dest ("month", "customer_id", "meter", "doc_count",
    "quantity", "amount", "last_used_at")
SELECT "c0", "c1", "c2", "c3", "c4", "c5", "c6"
FROM _rows
WHERE "_keep"
ON CONFLICT ("month", "customer_id", "meter") DO UPDATE SET "doc_count" = "excluded"."doc_count", "quantity" =
    "excluded"."quantity", "amount" = "excluded"."amount", "last_used_at" = "excluded"."last_used_at"
WHERE "excluded"."doc_count" IS DISTINCT
FROM "_dest"."doc_count" OR "excluded"."quantity" IS DISTINCT
FROM "_dest"."quantity" OR "excluded"."amount" IS DISTINCT
FROM "_dest"."amount" OR "excluded"."last_used_at" IS DISTINCT
FROM "_dest"."last_used_at" RETURNING 1)
SELECT
(SELECT count(*) AS count_1
FROM _written) AS anon_1,
(SELECT count(*) AS count_2
FROM _rows
WHERE NOT "_keep") AS anon_2

