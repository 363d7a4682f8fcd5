-- latest_order_state_bf6e84707e93d38e: create
--   k0: "order_id" or none
--   n: count()
--   s_4b0f936865393bb0: first 1(has(even infinite("happened_at")) boolean desc, even infinite("happened_at") timestamptz desc, "id" number desc, "id" number desc, "happened_at" timestamptz desc, "status" text desc, "details" text desc)
CREATE TABLE "transformd"."latest_order_state_bf6e84707e93d38e" ("bucket" timestamptz, "id" bytea, "k0" bigint, "n"
    bigint, "s_4b0f936865393bb0" jsonb, stale boolean NOT NULL, PRIMARY KEY (bucket, id)) WITH (fillfactor = 90)

-- latest_order_state_bf6e84707e93d38e: read listed cells
SELECT "bucket", record_send(ROW(CAST("k0" AS bigint))) AS "id", "k0", "n", "s_4b0f936865393bb0", 1 AS "_sign"
FROM
(SELECT CAST("_grouped"."k0" AS bigint) AS "k0", "_grouped"."bucket" AS "bucket", "_grouped"."n" AS "n",
    "_grouped"."s_4b0f936865393bb0" AS "s_4b0f936865393bb0"
FROM
(SELECT "order_events"."order_id" AS "k0", CAST('-infinity' AS timestamptz) AS "bucket", CAST(count(*) AS bigint) AS
    "n", CAST(to_jsonb(max(ARRAY[ROW(CAST("order_events"."happened_at" AS timestamptz) IS NOT NULL,
    CAST("order_events"."happened_at" AS timestamptz), "order_events"."id", "order_events"."id",
    "order_events"."happened_at", (CAST("order_events"."status" AS text)) COLLATE "C", (CAST("order_events"."details" AS
    text)) COLLATE "C")])) AS jsonb) AS "s_4b0f936865393bb0"
FROM "public"."order_events"
WHERE ("order_events"."order_id") = ANY(CAST(:k0_values AS bigint[])) OR CAST(:k0_null AS boolean) AND
    "order_events"."order_id" IS NULL
GROUP BY 1 LIMIT ALL OFFSET 0) AS _grouped) AS _typed
WHERE ("bucket", record_send(ROW(CAST("k0" AS bigint)))) IN
(SELECT _listed._bucket, _listed._id
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id))

-- latest_order_state_bf6e84707e93d38e: merge
WITH _arriving AS
(SELECT "bucket", record_send(ROW(CAST("k0" AS bigint))) AS "id", "k0", "n", "s_4b0f936865393bb0", "_sign"
FROM
(SELECT CAST("_grouped"."k0" AS bigint) AS "k0", "_grouped"."_sign" AS "_sign", "_grouped"."bucket" AS "bucket",
    "_grouped"."n" AS "n", "_grouped"."s_4b0f936865393bb0" AS "s_4b0f936865393bb0"
FROM
(SELECT "order_events"."order_id" AS "k0", "_sign" AS "_sign", CAST('-infinity' AS timestamptz) AS "bucket",
    CAST(count(*) AS bigint) AS "n", CAST(to_jsonb(max(ARRAY[ROW(CAST("order_events"."happened_at" AS timestamptz) IS
    NOT NULL, CAST("order_events"."happened_at" AS timestamptz), "order_events"."id", "order_events"."id",
    "order_events"."happened_at", (CAST("order_events"."status" AS text)) COLLATE "C", (CAST("order_events"."details" AS
    text)) COLLATE "C")])) AS jsonb) AS "s_4b0f936865393bb0"
FROM
(SELECT "id" AS "_capture_0_log_1", "order_id" AS "_capture_0_log_2", "happened_at" AS "_capture_0_log_3", "status" AS
    "_capture_0_log_4", "details" AS "_capture_0_log_5", "_sign", "_xid", "_logged_at", "_entry", "_kept", "_logged_in",
    CAST('-infinity' AS timestamptz) AS "_origin"
FROM
(SELECT CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[1] AS jsonb) AS "details", CAST((CASE WHEN ("_sign" >
    0) THEN "new" ELSE "old" END)[2] AS timestamp with time zone) AS "happened_at", CAST((CASE WHEN ("_sign" > 0) THEN
    "new" ELSE "old" END)[3] AS bigint) AS "id", CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[4] AS bigint)
    AS "order_id", CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[5] AS text) AS "status", "_sign" AS "_sign",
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
FROM new[5] ELSE coalesce(rows_kept, -1) < 0 OR rows_kept & 62 <> 0 END LIMIT ALL OFFSET 0) AS "order_events" LIMIT ALL
    OFFSET 0) AS capture_0_log JOIN LATERAL
(SELECT "_capture_0_log_1" AS "id", "_capture_0_log_2" AS "order_id", "_capture_0_log_3" AS "happened_at",
    "_capture_0_log_4" AS "status", "_capture_0_log_5" AS "details") AS "order_events" ON true
WHERE ("_origin" > CAST('-infinity' AS timestamptz) AND "_logged_at" - CASE WHEN (CAST(:formerly_aged AS timestamptz) >
    "_origin") THEN CAST(:former_age AS interval) ELSE (CAST(:ages AS interval[]))[width_bucket("_logged_at",
    CAST(:ages_from AS timestamptz[]))] END > "_origin") IS NOT true AND NOT (EXISTS
(SELECT *
FROM unnest(CAST(:built_ranges AS tstzmultirange[]), CAST(:built_snapshots AS pg_snapshot[])) AS _built(_range,
    _snapshot)
WHERE (("_origin") <@ ("_range")) AND pg_visible_in_snapshot("_xid", "_snapshot")))
GROUP BY 1, 2 LIMIT ALL OFFSET 0) AS _grouped) AS _typed), _outcome AS
(SELECT "bucket" AS "bucket", "id" AS "id", "k0" AS "k0", CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) AS "n",
    CAST((SELECT jsonb_agg(_entry)
FROM
(SELECT _entry
FROM unnest(array_agg("s_4b0f936865393bb0") FILTER (WHERE "_sign" > 0)) _part, jsonb_array_elements(_part) _entry ORDER
    BY CAST((("_entry") ->> (CAST('f1' AS text))) AS boolean) DESC, CAST((("_entry") ->> (CAST('f2' AS text))) AS
    timestamptz) DESC, CAST((("_entry") ->> (CAST('f3' AS text))) AS bigint) DESC, CAST((("_entry") ->> (CAST('f4' AS
    text))) AS bigint) DESC, CAST((("_entry") ->> (CAST('f5' AS text))) AS timestamptz) DESC, (CAST((("_entry") ->>
    (CAST('f6' AS text))) AS text)) COLLATE "C" DESC, (CAST((("_entry") ->> (CAST('f7' AS text))) AS text)) COLLATE "C"
    DESC LIMIT 1) _best) AS jsonb) AS "s_4b0f936865393bb0", CAST((CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) < 0 OR
    CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) > 0 AND EXISTS
(SELECT
FROM unnest(array_agg("s_4b0f936865393bb0") FILTER (WHERE "_sign" < 0)) _part, jsonb_array_elements(_part) _entry
WHERE
(SELECT jsonb_agg(_entry)
FROM
(SELECT _entry
FROM unnest(array_agg("s_4b0f936865393bb0") FILTER (WHERE "_sign" > 0)) _part, jsonb_array_elements(_part) _entry ORDER
    BY CAST((("_entry") ->> (CAST('f1' AS text))) AS boolean) DESC, CAST((("_entry") ->> (CAST('f2' AS text))) AS
    timestamptz) DESC, CAST((("_entry") ->> (CAST('f3' AS text))) AS bigint) DESC, CAST((("_entry") ->> (CAST('f4' AS
    text))) AS bigint) DESC, CAST((("_entry") ->> (CAST('f5' AS text))) AS timestamptz) DESC, (CAST((("_entry") ->>
    (CAST('f6' AS text))) AS text)) COLLATE "C" DESC, (CAST((("_entry") ->> (CAST('f7' AS text))) AS text)) COLLATE "C"
    DESC LIMIT 1) _best) @> jsonb_build_array(_entry))) IS true AS boolean) AS "stale", CAST(max("_row") AS tid) AS
    "_row", CAST(false AS boolean) AS "_lost", CAST(sum(0 * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS
    "_malformed", CAST(sum("_parts"."n" * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_growth"
FROM
(SELECT "bucket", "id", "k0", "n", "s_4b0f936865393bb0", "_sign", false AS "_is_stored", CAST(NULL AS tid) AS "_row"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))
UNION ALL
SELECT _found.bucket AS bucket, _found.id AS id, _found.k0 AS k0, _found.n AS n, _found.s_4b0f936865393bb0 AS
    s_4b0f936865393bb0, 1, true AS anon_1, _found.ctid AS ctid
FROM
(SELECT DISTINCT "bucket", "id"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))) AS _wanted JOIN LATERAL
(SELECT transformd.latest_order_state_bf6e84707e93d38e.bucket AS bucket,
    transformd.latest_order_state_bf6e84707e93d38e.id AS id, transformd.latest_order_state_bf6e84707e93d38e.k0 AS k0,
    transformd.latest_order_state_bf6e84707e93d38e.n AS n,
    transformd.latest_order_state_bf6e84707e93d38e.s_4b0f936865393bb0 AS s_4b0f936865393bb0,
    transformd.latest_order_state_bf6e84707e93d38e.stale AS stale, transformd.latest_order_state_bf6e84707e93d38e.ctid
    AS ctid
FROM transformd.latest_order_state_bf6e84707e93d38e
WHERE transformd.latest_order_state_bf6e84707e93d38e.bucket = "_wanted"."bucket" AND
    transformd.latest_order_state_bf6e84707e93d38e.id = "_wanted"."id" LIMIT ALL OFFSET 0) AS _found ON true) AS _parts
GROUP BY 1, 2, 3), _added AS (INSERT INTO transformd.latest_order_state_bf6e84707e93d38e (bucket, id, k0, n,
    s_4b0f936865393bb0, stale)
SELECT "bucket", "id", "k0", "n", "s_4b0f936865393bb0", "stale"
FROM _outcome
WHERE "_row" IS NULL AND "n" != 0), _updated AS (UPDATE transformd.latest_order_state_bf6e84707e93d38e SET
    n=_outcome."n", s_4b0f936865393bb0=_outcome."s_4b0f936865393bb0", stale=_outcome."stale"
FROM _outcome
WHERE transformd.latest_order_state_bf6e84707e93d38e.ctid = _outcome."_row")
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
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k0" AS text)] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale") AS _every) AS anon_9, ARRAY(SELECT _first.bucket
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k0" AS text)] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_10, ARRAY(SELECT _first.id
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k0" AS text)] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_11, ARRAY(SELECT to_json(_first.keys) AS to_json_1
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k0" AS text)] AS text[]) AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_12, ARRAY(SELECT ROW(_outcome."bucket",
    CAST(coalesce(sum(_outcome."_growth"), 0) AS bigint)) AS anon_14
FROM _outcome
GROUP BY _outcome."bucket") AS anon_13, 0, 0, 0

-- latest_order_state: publish
WITH _rows AS
(SELECT CAST("k0" AS bigint) AS c0, CAST(CAST((((("s_4b0f936865393bb0") -> (0))) ->> (CAST('f4' AS text))) AS bigint) AS
    bigint) AS c1, CAST(CAST((((("s_4b0f936865393bb0") -> (0))) ->> (CAST('f5' AS text))) AS timestamptz) AS
    timestamptz) AS c2, CAST(CAST((((("s_4b0f936865393bb0") -> (0))) ->> (CAST('f6' AS text))) AS text) AS text) AS c3,
    CAST(CAST((((("s_4b0f936865393bb0") -> (0))) ->> (CAST('f7' AS text))) AS jsonb) AS jsonb) AS c4, ("n" > 0) IS true
    AS "_keep", "bucket", "id", "n", "_cells0"."ctid" AS "_row"
FROM
(SELECT _found.bucket AS bucket, _found.id AS id, _found.k0 AS k0, _found.n AS n, _found.s_4b0f936865393bb0 AS
    s_4b0f936865393bb0, _found.stale AS stale, _found.ctid AS ctid
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id) JOIN LATERAL
(SELECT transformd.latest_order_state_bf6e84707e93d38e.bucket AS bucket,
    transformd.latest_order_state_bf6e84707e93d38e.id AS id, transformd.latest_order_state_bf6e84707e93d38e.k0 AS k0,
    transformd.latest_order_state_bf6e84707e93d38e.n AS n,
    transformd.latest_order_state_bf6e84707e93d38e.s_4b0f936865393bb0 AS s_4b0f936865393bb0,
    transformd.latest_order_state_bf6e84707e93d38e.stale AS stale, transformd.latest_order_state_bf6e84707e93d38e.ctid
    AS ctid
FROM transformd.latest_order_state_bf6e84707e93d38e
WHERE transformd.latest_order_state_bf6e84707e93d38e.bucket = _listed._bucket AND
    transformd.latest_order_state_bf6e84707e93d38e.id = _listed._id LIMIT ALL OFFSET 0) AS _found ON true) AS _cells0),
    _written AS (INSERT INTO "public"."latest_order_state" AS _dest ("order_id", "id", "happened_at", "status",
    "details")
SELECT "c0", "c1", "c2", "c3", "c4"
FROM _rows
WHERE "_keep"
ON CONFLICT ("order_id") DO UPDATE SET "id" = "excluded"."id", "happened_at" = "excluded"."happened_at", "status" =
    "excluded"."status", "details" = "excluded"."details"
WHERE "excluded"."id" IS DISTINCT
FROM "_dest"."id" OR "excluded"."happened_at" IS DISTINCT
FROM "_dest"."happened_at" OR "excluded"."status" IS DISTINCT
FROM "_dest"."status" OR "excluded"."details" IS DISTINCT
FROM "_dest"."details" RETURNING 1)
SELECT
(SELECT count(*) AS count_1
FROM _written) AS anon_1,
(SELECT count(*) AS count_2
FROM _rows
WHERE NOT "_keep") AS anon_2

