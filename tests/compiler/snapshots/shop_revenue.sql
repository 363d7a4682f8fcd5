-- shop_revenue_88ebf0862a3028be: create
--   k0: round 86400000000us fixed UTC 0("\"public\".\"orders\"(order_id = id).created_at") or none
--   k1: "\"public\".\"products\"(product_id = id).category" or none
--   n: count()
--   s_4f4b6babd51b5730: count("amount")
--   s_e86368f10dc802cd: sum("amount")
CREATE TABLE "transformd"."shop_revenue_88ebf0862a3028be" ("bucket" timestamptz, "id" bytea, "k1" text, "n" bigint,
    "s_4f4b6babd51b5730" bigint, "s_e86368f10dc802cd" numeric, stale boolean NOT NULL, PRIMARY KEY (bucket, id)) WITH
    (fillfactor = 90)

-- shop_revenue_88ebf0862a3028be: read listed cells
SELECT "bucket", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN sha256(record_send(ROW(CAST("k1" AS
    text)))) ELSE record_send(ROW(CAST("k1" AS text))) END AS "id", "k1", "n", "s_4f4b6babd51b5730",
    "s_e86368f10dc802cd", 1 AS "_sign"
FROM
(SELECT CAST("_grouped"."k1" AS text) AS "k1", "_grouped"."bucket" AS "bucket", "_grouped"."n" AS "n",
    "_grouped"."s_4f4b6babd51b5730" AS "s_4f4b6babd51b5730", "_grouped"."s_e86368f10dc802cd" AS "s_e86368f10dc802cd"
FROM unnest(CAST(:seek_buckets AS timestamptz[]), CAST(:seek_starts AS timestamptz[]), CAST(:seek_ends AS
    timestamptz[])) AS _seek(_bucket, _start, _end) JOIN LATERAL
(SELECT "product"."category" AS "k1", "_seek"."_bucket" AS "bucket", CAST(count(*) AS bigint) AS "n", CAST(count(*) AS
    bigint) AS "s_4f4b6babd51b5730", CAST(sum("order_lines"."amount") AS numeric) AS "s_e86368f10dc802cd"
FROM "public"."order_lines" LEFT OUTER JOIN "public"."orders" ON "order_lines"."order_id" = "orders"."id" LEFT OUTER
    JOIN "public"."products" AS "product" ON "order_lines"."product_id" = "product"."id"
WHERE "orders"."id" IS NOT NULL AND (("orders"."status") = (CAST('paid' AS text))) AND "orders"."created_at" >=
    "_seek"."_start" AND "orders"."created_at" < "_seek"."_end" AND (("product"."category") = ANY(CAST(:k1_values AS
    text[])) OR CAST(:k1_null AS boolean) AND "product"."category" IS NULL)
GROUP BY 1 LIMIT ALL OFFSET 0) AS _grouped ON true) AS _typed
WHERE ("bucket", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN sha256(record_send(ROW(CAST("k1" AS
    text)))) ELSE record_send(ROW(CAST("k1" AS text))) END) IN
(SELECT _listed._bucket, _listed._id
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id))

-- shop_revenue_88ebf0862a3028be: merge
WITH _arriving AS
(SELECT "bucket", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN sha256(record_send(ROW(CAST("k1"
    AS text)))) ELSE record_send(ROW(CAST("k1" AS text))) END AS "id", "k1", "n", "s_4f4b6babd51b5730",
    "s_e86368f10dc802cd", "_sign"
FROM
(SELECT CAST("_grouped"."k1" AS text) AS "k1", coalesce("_grouped"."bucket", CAST('-infinity' AS timestamptz)) AS
    "bucket", "_grouped"."_sign" AS "_sign", "_grouped"."n" AS "n", "_grouped"."s_4f4b6babd51b5730" AS
    "s_4f4b6babd51b5730", "_grouped"."s_e86368f10dc802cd" AS "s_e86368f10dc802cd"
FROM
(SELECT "product"."category" AS "k1", "_origin" AS "bucket", "_sign" AS "_sign", CAST(count(*) AS bigint) AS "n",
    CAST(count(*) AS bigint) AS "s_4f4b6babd51b5730", CAST(sum("order_lines"."amount") AS numeric) AS
    "s_e86368f10dc802cd"
FROM (WITH _changed0 AS
(SELECT CAST("_3" AS bigint) AS "_k0", max("_logged_at") AS "_logged_at", array_agg("_2") FILTER (WHERE "_net" < 0) AS
    "_2", array_agg("_3") FILTER (WHERE "_net" < 0) AS "_3", array_agg("_4") FILTER (WHERE "_net" < 0) AS "_4"
FROM
(SELECT CAST("orders"."created_at" AS text) AS "_2", CAST("orders"."id" AS text) AS "_3", CAST("orders"."status" AS
    text) AS "_4", sum("_sign") AS "_net", max("_logged_at") AS "_logged_at"
FROM
(SELECT CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[1] AS timestamp with time zone) AS "created_at",
    CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[2] AS bigint) AS "id", CAST((CASE WHEN ("_sign" > 0) THEN
    "new" ELSE "old" END)[3] AS text) AS "status", "_sign" AS "_sign", "xid" AS "_xid", "logged_at" AS "_logged_at",
    "capture_0_log"."ctid" AS "_entry", "new" IS NOT NULL AS "_kept", "member" AS "_logged_in"
FROM "transformd"."capture_0_log" JOIN unnest(CAST('{-1,1}' AS int[])) AS _images(_sign) ON true
WHERE CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END IS NOT NULL AND "buckets" IS NULL AND (xid >=
    pg_snapshot_xmax(CAST(:snapshot AS pg_snapshot)) OR xid = ANY(ARRAY(SELECT pg_snapshot_xip(CAST(:snapshot AS
    pg_snapshot))))) AND ('reader' = ANY(string_to_array(coalesce(old[0], new[0]), ','))) IS NOT FALSE AND CASE WHEN
    buckets IS NULL THEN old IS NULL OR new IS NULL OR old[1] IS DISTINCT
FROM new[1] OR old[2] IS DISTINCT
FROM new[2] OR old[3] IS DISTINCT
FROM new[3] ELSE coalesce(rows_kept, -1) < 0 OR rows_kept & 14 <> 0 END LIMIT ALL OFFSET 0) AS "orders"
GROUP BY CAST("orders"."created_at" AS text), CAST("orders"."id" AS text), CAST("orders"."status" AS text),
    CAST("orders"."created_at" AS text) COLLATE "C", CAST("orders"."id" AS text) COLLATE "C", CAST("orders"."status" AS
    text) COLLATE "C") AS _netted
GROUP BY CAST("_3" AS bigint) HAVING bool_or("_net" != 0)), _changed1 AS
(SELECT CAST("_6" AS bigint) AS "_k0", max("_logged_at") AS "_logged_at", array_agg("_5") FILTER (WHERE "_net" < 0) AS
    "_5", array_agg("_6") FILTER (WHERE "_net" < 0) AS "_6"
FROM
(SELECT CAST("product"."category" AS text) AS "_5", CAST("product"."id" AS text) AS "_6", sum("_sign") AS "_net",
    max("_logged_at") AS "_logged_at"
FROM
(SELECT CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[1] AS text) AS "category", CAST((CASE WHEN ("_sign" >
    0) THEN "new" ELSE "old" END)[2] AS bigint) AS "id", "_sign" AS "_sign", "xid" AS "_xid", "logged_at" AS
    "_logged_at", "capture_0_log"."ctid" AS "_entry", "new" IS NOT NULL AS "_kept", "member" AS "_logged_in"
FROM "transformd"."capture_0_log" JOIN unnest(CAST('{-1,1}' AS int[])) AS _images(_sign) ON true
WHERE CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END IS NOT NULL AND "buckets" IS NULL AND (xid >=
    pg_snapshot_xmax(CAST(:snapshot AS pg_snapshot)) OR xid = ANY(ARRAY(SELECT pg_snapshot_xip(CAST(:snapshot AS
    pg_snapshot))))) AND ('reader' = ANY(string_to_array(coalesce(old[0], new[0]), ','))) IS NOT FALSE AND CASE WHEN
    buckets IS NULL THEN old IS NULL OR new IS NULL OR old[1] IS DISTINCT
FROM new[1] OR old[2] IS DISTINCT
FROM new[2] ELSE coalesce(rows_kept, -1) < 0 OR rows_kept & 6 <> 0 END LIMIT ALL OFFSET 0) AS "product"
GROUP BY CAST("product"."category" AS text), CAST("product"."id" AS text), CAST("product"."category" AS text) COLLATE
    "C", CAST("product"."id" AS text) COLLATE "C") AS _netted
GROUP BY CAST("_6" AS bigint) HAVING bool_or("_net" != 0))
SELECT "_row"."_0" AS "_0", "_row"."_1" AS "_1", "_row"."_7" AS "_7", "_row"."_entry" AS "_entry", "_row"."_sign" AS
    "_sign", "_row"."_was" AS "_was", "_row"."_2" AS "_2", "_row"."_3" AS "_3", "_row"."_4" AS "_4",
    coalesce("_row"."_logged_at", "_changed1"."_logged_at") AS "_logged_at", _found."_5" AS "_5", _found."_6" AS "_6"
FROM
(SELECT "_row"."_0" AS "_0", "_row"."_1" AS "_1", "_row"."_7" AS "_7", "_row"."_entry" AS "_entry", "_row"."_sign" AS
    "_sign", "_row"."_was" AS "_was", coalesce("_row"."_logged_at", "_changed0"."_logged_at") AS "_logged_at",
    _found."_2" AS "_2", _found."_3" AS "_3", _found."_4" AS "_4"
FROM
(SELECT _own."_0" AS "_0", _own."_1" AS "_1", _own."_7" AS "_7", _own._entry AS _entry, _own."_sign" AS "_sign",
    _own."_was" AS "_was", _own."_logged_at" AS "_logged_at"
FROM
(SELECT _numbered."_0" AS "_0", _numbered."_1" AS "_1", _numbered."_7" AS "_7", _numbered._entry AS _entry, "_sign",
    "_sign" < 0 AS "_was", CAST(NULL AS timestamptz) AS "_logged_at"
FROM
(SELECT _reached."_0" AS "_0", _reached."_1" AS "_1", _reached."_7" AS "_7", row_number() OVER () AS _entry
FROM
(SELECT "order_lines"."amount" AS "_0", "order_lines"."order_id" AS "_1", "order_lines"."product_id" AS "_7"
FROM "public"."order_lines"
WHERE (EXISTS
(SELECT *
FROM _changed0)) AND ((("order_lines"."order_id") IN
(SELECT "_k0"
FROM _changed0)) IS TRUE)
UNION ALL
SELECT "order_lines"."amount" AS "_0", "order_lines"."order_id" AS "_1", "order_lines"."product_id" AS "_7"
FROM "public"."order_lines" LEFT OUTER JOIN "public"."orders" ON "order_lines"."order_id" = "orders"."id"
WHERE ((("order_lines"."order_id") IN
(SELECT "_k0"
FROM _changed0)) IS TRUE) IS NOT true AND (EXISTS
(SELECT *
FROM _changed1)) AND ((("order_lines"."product_id") IN
(SELECT "_k0"
FROM _changed1)) IS TRUE)) AS _reached) AS _numbered JOIN unnest(CAST('{-1,1}' AS int[])) AS _signs(_sign) ON true
UNION ALL
SELECT "order_lines"."amount" AS "_0", "order_lines"."order_id" AS "_1", "order_lines"."product_id" AS "_7", NULL AS
    anon_1, "_sign", true AS anon_2, "_logged_at"
FROM
(SELECT CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[1] AS numeric) AS "amount", CAST((CASE WHEN ("_sign" >
    0) THEN "new" ELSE "old" END)[2] AS bigint) AS "order_id", CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old"
    END)[3] AS bigint) AS "product_id", "_sign" AS "_sign", "xid" AS "_xid", "logged_at" AS "_logged_at",
    "capture_0_log"."ctid" AS "_entry", "new" IS NOT NULL AS "_kept", "member" AS "_logged_in"
FROM "transformd"."capture_0_log" JOIN unnest(CAST('{-1,1}' AS int[])) AS _images(_sign) ON true
WHERE CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END IS NOT NULL AND "buckets" IS NULL AND (xid >=
    pg_snapshot_xmax(CAST(:snapshot AS pg_snapshot)) OR xid = ANY(ARRAY(SELECT pg_snapshot_xip(CAST(:snapshot AS
    pg_snapshot))))) AND ('reader' = ANY(string_to_array(coalesce(old[0], new[0]), ','))) IS NOT FALSE AND CASE WHEN
    buckets IS NULL THEN old IS NULL OR new IS NULL OR old[1] IS DISTINCT
FROM new[1] OR old[2] IS DISTINCT
FROM new[2] OR old[3] IS DISTINCT
FROM new[3] ELSE coalesce(rows_kept, -1) < 0 OR rows_kept & 14 <> 0 END LIMIT ALL OFFSET 0) AS "order_lines") AS _own)
    AS _row FULL OUTER JOIN _changed0 ON "_row"."_1" = "_changed0"."_k0" LEFT OUTER JOIN LATERAL
(SELECT "orders"."created_at" AS "_2", "orders"."id" AS "_3", "orders"."status" AS "_4"
FROM "public"."orders"
WHERE "_row"."_1" = "orders"."id" AND ("_row"."_was" AND "_changed0"."_logged_at" IS NOT NULL) IS NOT true
UNION ALL
SELECT CAST("_former"."_2" AS timestamp with time zone) AS "_2", CAST("_former"."_3" AS bigint) AS "_3",
    CAST("_former"."_4" AS text) AS "_4"
FROM unnest("_changed0"."_2", "_changed0"."_3", "_changed0"."_4") AS _former(_2, _3, _4)
WHERE "_row"."_was" AND "_changed0"."_logged_at" IS NOT NULL LIMIT 1) AS _found ON true
WHERE coalesce("_row"."_sign", 0) != 0) AS _row FULL OUTER JOIN _changed1 ON "_row"."_7" = "_changed1"."_k0" LEFT OUTER
    JOIN LATERAL
(SELECT "product"."category" AS "_5", "product"."id" AS "_6"
FROM "public"."products" AS "product"
WHERE "_row"."_7" = "product"."id" AND ("_row"."_was" AND "_changed1"."_logged_at" IS NOT NULL) IS NOT true
UNION ALL
SELECT CAST("_former"."_5" AS text) AS "_5", CAST("_former"."_6" AS bigint) AS "_6"
FROM unnest("_changed1"."_5", "_changed1"."_6") AS _former(_5, _6)
WHERE "_row"."_was" AND "_changed1"."_logged_at" IS NOT NULL LIMIT 1) AS _found ON true
WHERE coalesce("_row"."_sign", 0) != 0 LIMIT ALL OFFSET 0) AS _signed JOIN LATERAL
(SELECT "_signed"."_1" AS "order_id", "_signed"."_7" AS "product_id", "_signed"."_0" AS "amount") AS "order_lines" ON
    true JOIN LATERAL
(SELECT "_signed"."_3" AS "id", "_signed"."_2" AS "created_at", "_signed"."_4" AS "status") AS "orders" ON true JOIN
    LATERAL
(SELECT "_signed"."_6" AS "id", "_signed"."_5" AS "category") AS "product" ON true JOIN LATERAL
(SELECT coalesce(date_bin(CAST('24:00:00.000000' AS interval), CASE WHEN ("orders"."created_at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "orders"."created_at" < CAST('290000-01-01T00:00:00Z' AS
    timestamptz)) THEN "orders"."created_at" END, CAST('0001-01-01T00:00:00Z' AS timestamptz)), CAST('-infinity' AS
    timestamptz)) AS "_origin" LIMIT ALL OFFSET 0) AS _located ON true
WHERE "orders"."id" IS NOT NULL AND (("orders"."status") = (CAST('paid' AS text))) AND ("_origin" > CAST('-infinity' AS
    timestamptz) AND "_logged_at" - CASE WHEN (CAST(:formerly_aged AS timestamptz) > "_origin") THEN CAST(:former_age AS
    interval) ELSE (CAST(:ages AS interval[]))[width_bucket("_logged_at", CAST(:ages_from AS timestamptz[]))] END >
    "_origin") IS NOT true
GROUP BY 1, 2, 3 LIMIT ALL OFFSET 0) AS _grouped) AS _typed), _outcome AS
(SELECT "bucket" AS "bucket", "id" AS "id", "k1" AS "k1", CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) AS "n",
    CAST(coalesce(sum("s_4f4b6babd51b5730" * "_sign"), 0) AS bigint) AS "s_4f4b6babd51b5730", CAST(CASE WHEN
    (sum("s_4f4b6babd51b5730" * "_sign") > 0) THEN sum("s_e86368f10dc802cd" * "_sign") END AS numeric) AS
    "s_e86368f10dc802cd", CAST((CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) < 0 OR CAST(coalesce(sum("n" * "_sign"),
    0) AS bigint) > 0 AND max(abs("s_e86368f10dc802cd")) FILTER (WHERE "_sign" < 0) >= 'Infinity') IS true AS boolean)
    AS "stale", CAST(max("_row") AS tid) AS "_row", CAST(false AS boolean) AS "_lost", CAST(sum(0 * "_sign") FILTER
    (WHERE NOT "_is_stored") AS bigint) AS "_malformed", CAST(sum("_parts"."n" * "_sign") FILTER (WHERE NOT
    "_is_stored") AS bigint) AS "_growth"
FROM
(SELECT "bucket", "id", "k1", "n", "s_4f4b6babd51b5730", "s_e86368f10dc802cd", "_sign", false AS "_is_stored", CAST(NULL
    AS tid) AS "_row"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))
UNION ALL
SELECT _found.bucket AS bucket, _found.id AS id, _found.k1 AS k1, _found.n AS n, _found.s_4f4b6babd51b5730 AS
    s_4f4b6babd51b5730, _found.s_e86368f10dc802cd AS s_e86368f10dc802cd, 1, true AS anon_2, _found.ctid AS ctid
FROM
(SELECT DISTINCT "bucket", "id"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))) AS _wanted JOIN LATERAL
(SELECT transformd.shop_revenue_88ebf0862a3028be.bucket AS bucket, transformd.shop_revenue_88ebf0862a3028be.id AS id,
    transformd.shop_revenue_88ebf0862a3028be.k1 AS k1, transformd.shop_revenue_88ebf0862a3028be.n AS n,
    transformd.shop_revenue_88ebf0862a3028be.s_4f4b6babd51b5730 AS s_4f4b6babd51b5730,
    transformd.shop_revenue_88ebf0862a3028be.s_e86368f10dc802cd AS s_e86368f10dc802cd,
    transformd.shop_revenue_88ebf0862a3028be.stale AS stale, transformd.shop_revenue_88ebf0862a3028be.ctid AS ctid
FROM transformd.shop_revenue_88ebf0862a3028be
WHERE transformd.shop_revenue_88ebf0862a3028be.bucket = "_wanted"."bucket" AND
    transformd.shop_revenue_88ebf0862a3028be.id = "_wanted"."id" LIMIT ALL OFFSET 0) AS _found ON true) AS _parts
GROUP BY 1, 2, 3), _added AS (INSERT INTO transformd.shop_revenue_88ebf0862a3028be (bucket, id, k1, n,
    s_4f4b6babd51b5730, s_e86368f10dc802cd, stale)
SELECT "bucket", "id", "k1", "n", "s_4f4b6babd51b5730", "s_e86368f10dc802cd", "stale"
FROM _outcome
WHERE "_row" IS NULL AND "n" != 0), _updated AS (UPDATE transformd.shop_revenue_88ebf0862a3028be SET n=_outcome."n",
    s_4f4b6babd51b5730=_outcome."s_4f4b6babd51b5730", s_e86368f10dc802cd=_outcome."s_e86368f10dc802cd",
    stale=_outcome."stale"
FROM _outcome
WHERE transformd.shop_revenue_88ebf0862a3028be.ctid = _outcome."_row")
SELECT
(SELECT CAST(coalesce(sum("n"), 0) AS bigint) AS coalesce_1
FROM _arriving) AS anon_3,
(SELECT CAST(coalesce(sum(CASE WHEN (("bucket") <@ (CAST(:sealed AS tstzmultirange))) THEN "n" END), 0) AS bigint) AS
    coalesce_2
FROM _arriving) AS anon_4,
(SELECT CAST(coalesce(sum(_outcome."_malformed"), 0) AS bigint) AS coalesce_3
FROM _outcome) AS anon_5, ARRAY(SELECT DISTINCT _outcome."bucket"
FROM _outcome
WHERE _outcome."_lost") AS anon_6, ARRAY(SELECT DISTINCT _every.bucket
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id
FROM _outcome) AS _every) AS anon_7, ARRAY(SELECT _first.bucket
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id
FROM _outcome LIMIT 20001) AS _first) AS anon_8, ARRAY(SELECT _first.id
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id
FROM _outcome LIMIT 20001) AS _first) AS anon_9, ARRAY(SELECT DISTINCT _every.bucket
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k1" AS text)] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale") AS _every) AS anon_10, ARRAY(SELECT _first.bucket
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k1" AS text)] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_11, ARRAY(SELECT _first.id
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k1" AS text)] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_12, ARRAY(SELECT to_json(_first.keys) AS to_json_1
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k1" AS text)] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_13, ARRAY(SELECT ROW(_outcome."bucket",
    CAST(coalesce(sum(_outcome."_growth"), 0) AS bigint)) AS anon_15
FROM _outcome
GROUP BY _outcome."bucket") AS anon_14, 0, 0, 0

-- shop_revenue: publish
WITH _rows AS
(SELECT CAST(nullif("bucket", CAST('-infinity' AS timestamptz)) AS timestamptz) AS c0, CAST("k1" AS text) AS c1,
    CAST("n" AS bigint) AS c2, CAST(coalesce("s_e86368f10dc802cd", 0) AS numeric) AS c3, ("n" > 0) IS true AS "_keep",
    "bucket", "id", "n", "_cells0"."ctid" AS "_row"
FROM
(SELECT _found.bucket AS bucket, _found.id AS id, _found.k1 AS k1, _found.n AS n, _found.s_4f4b6babd51b5730 AS
    s_4f4b6babd51b5730, _found.s_e86368f10dc802cd AS s_e86368f10dc802cd, _found.stale AS stale, _found.ctid AS ctid
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id) JOIN LATERAL
(SELECT transformd.shop_revenue_88ebf0862a3028be.bucket AS bucket, transformd.shop_revenue_88ebf0862a3028be.id AS id,
    transformd.shop_revenue_88ebf0862a3028be.k1 AS k1, transformd.shop_revenue_88ebf0862a3028be.n AS n,
    transformd.shop_revenue_88ebf0862a3028be.s_4f4b6babd51b5730 AS s_4f4b6babd51b5730,
    transformd.shop_revenue_88ebf0862a3028be.s_e86368f10dc802cd AS s_e86368f10dc802cd,
    transformd.shop_revenue_88ebf0862a3028be.stale AS stale, transformd.shop_revenue_88ebf0862a3028be.ctid AS ctid
FROM transformd.shop_revenue_88ebf0862a3028be
WHERE transformd.shop_revenue_88ebf0862a3028be.bucket = _listed._bucket AND transformd.shop_revenue_88ebf0862a3028be.id
    = _listed._id LIMIT ALL OFFSET 0) AS _found ON true) AS _cells0), _written AS (INSERT INTO "public"."shop_revenue"
    AS _dest ("day", "category", "doc_count", "revenue")
SELECT "c0", "c1", "c2", "c3"
FROM _rows
WHERE "_keep"
ON CONFLICT ("day", "category") DO UPDATE SET "doc_count" = "excluded"."doc_count", "revenue" = "excluded"."revenue"
WHERE "excluded"."doc_count" IS DISTINCT
FROM "_dest"."doc_count" OR "excluded"."revenue" IS DISTINCT
FROM "_dest"."revenue" RETURNING 1)
SELECT
(SELECT count(*) AS count_1
FROM _written) AS anon_1,
(SELECT count(*) AS count_2
FROM _rows
WHERE NOT "_keep") AS anon_2

