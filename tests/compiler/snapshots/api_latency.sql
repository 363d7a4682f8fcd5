-- api_1m_eba1e3d32672cfba: create
--   k0: round 60000000us fixed UTC 0("at") or none
--   k1: "endpoint" or none
--   n: count()
--   s_0e008138cca37a6e: ddsketch("ms")
--   s_2d8377456a018975: nearest negative("ms")
--   s_1e3cacefa5a673c9: nearest positive("ms")
--   s_651fccd056d7d77b: sketched quantiles [0.5, 0.99]("ms")
--   s_8caef07c5183e706: hyperloglog("user_id")
--   s_36b7db0fbe409882: distinct estimate("user_id")
--   s_9312a705a0159f3a: count("ms")
--   s_023733047c21f181: sum("ms")
--   s_68dcf7dd132fd820: drift("ms")
--   s_3b61ac2051265ef5: count()
CREATE TABLE "transformd"."api_1m_eba1e3d32672cfba" ("bucket" timestamptz, "id" bytea, "k1" text, "n" bigint,
    "s_0e008138cca37a6e" bytea, "s_2d8377456a018975" double precision, "s_1e3cacefa5a673c9" double precision,
    "s_651fccd056d7d77b" double precision[], "s_8caef07c5183e706" bytea, "s_36b7db0fbe409882" bigint,
    "s_9312a705a0159f3a" bigint, "s_023733047c21f181" double precision, "s_68dcf7dd132fd820" double precision,
    "s_3b61ac2051265ef5" bigint, stale boolean NOT NULL, PRIMARY KEY (bucket, id)) WITH (fillfactor = 90);
ALTER TABLE "transformd"."api_1m_eba1e3d32672cfba" SET (toast_tuple_target = 8160),
ALTER "s_0e008138cca37a6e" SET STORAGE EXTERNAL,
ALTER "s_8caef07c5183e706" SET STORAGE EXTERNAL

-- api_1m_eba1e3d32672cfba: read listed cells
SELECT "bucket", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN sha256(record_send(ROW(CAST("k1" AS
    text)))) ELSE record_send(ROW(CAST("k1" AS text))) END AS "id", "k1", "n", "s_0e008138cca37a6e",
    "s_2d8377456a018975", "s_1e3cacefa5a673c9", "s_651fccd056d7d77b", "s_8caef07c5183e706", "s_36b7db0fbe409882",
    "s_9312a705a0159f3a", "s_023733047c21f181", "s_68dcf7dd132fd820", "s_3b61ac2051265ef5", 1 AS "_sign"
FROM
(SELECT CAST("_grouped"."k1" AS text) AS "k1", "_grouped"."bucket" AS "bucket", "_grouped"."n" AS "n",
    "_grouped"."s_0e008138cca37a6e" AS "s_0e008138cca37a6e", "_grouped"."s_2d8377456a018975" AS "s_2d8377456a018975",
    "_grouped"."s_1e3cacefa5a673c9" AS "s_1e3cacefa5a673c9", "_grouped"."s_651fccd056d7d77b" AS "s_651fccd056d7d77b",
    "_grouped"."s_8caef07c5183e706" AS "s_8caef07c5183e706", "_grouped"."s_36b7db0fbe409882" AS "s_36b7db0fbe409882",
    "_grouped"."s_9312a705a0159f3a" AS "s_9312a705a0159f3a", "_grouped"."s_023733047c21f181" AS "s_023733047c21f181",
    "_grouped"."s_68dcf7dd132fd820" AS "s_68dcf7dd132fd820", "_grouped"."s_3b61ac2051265ef5" AS "s_3b61ac2051265ef5"
FROM unnest(CAST(:seek_buckets AS timestamptz[]), CAST(:seek_starts AS timestamptz[]), CAST(:seek_ends AS
    timestamptz[])) AS _seek(_bucket, _start, _end) JOIN LATERAL
(SELECT "requests"."endpoint" AS "k1", "_seek"."_bucket" AS "bucket", CAST(count(*) AS bigint) AS "n",
    CAST((CAST(E'\\x76' AS bytea) || int4send(length(string_agg(substr(float8send(CAST("requests"."ms" AS float8)), 1,
    3), CAST(NULL AS bytea)))) || string_agg(substr(float8send(CAST("requests"."ms" AS float8)), 1, 3), CAST(NULL AS
    bytea))) AS bytea) AS "s_0e008138cca37a6e", CAST(max(CASE WHEN (CAST("requests"."ms" AS float8) < 0) THEN
    CAST("requests"."ms" AS float8) END) AS double precision) AS "s_2d8377456a018975", CAST(min(CASE WHEN
    (CAST("requests"."ms" AS float8) > 0) THEN CAST("requests"."ms" AS float8) END) AS double precision) AS
    "s_1e3cacefa5a673c9", CAST(NULL AS double precision[]) AS "s_651fccd056d7d77b", CAST((CAST(E'\\x68' AS bytea) ||
    int4send(length(string_agg(int4send(CAST(hashtextextended(CAST("requests"."user_id" AS text) COLLATE "C", 0) << 32
    >> 32 AS int4)), CAST(NULL AS bytea)))) || string_agg(int4send(CAST(hashtextextended(CAST("requests"."user_id" AS
    text) COLLATE "C", 0) << 32 >> 32 AS int4)), CAST(NULL AS bytea))) AS bytea) AS "s_8caef07c5183e706", CAST(NULL AS
    bigint) AS "s_36b7db0fbe409882", CAST(count("requests"."ms") AS bigint) AS "s_9312a705a0159f3a",
    CAST(coalesce(CAST(CASE WHEN abs(sum(CAST(CAST("requests"."ms" AS text) AS numeric)) FILTER (WHERE
    abs("requests"."ms") >= CAST('1e+290' AS float8)) + coalesce(CAST(CAST(sum("requests"."ms") FILTER (WHERE
    abs("requests"."ms") < CAST('1e+290' AS float8)) AS text) AS numeric), 0)) > CAST('1.7976931348623157e308' AS
    numeric) THEN (sum(CAST(CAST("requests"."ms" AS text) AS numeric)) FILTER (WHERE abs("requests"."ms") >=
    CAST('1e+290' AS float8)) + coalesce(CAST(CAST(sum("requests"."ms") FILTER (WHERE abs("requests"."ms") <
    CAST('1e+290' AS float8)) AS text) AS numeric), 0)) * CAST('Infinity' AS numeric) WHEN
    abs(sum(CAST(CAST("requests"."ms" AS text) AS numeric)) FILTER (WHERE abs("requests"."ms") >= CAST('1e+290' AS
    float8)) + coalesce(CAST(CAST(sum("requests"."ms") FILTER (WHERE abs("requests"."ms") < CAST('1e+290' AS float8)) AS
    text) AS numeric), 0)) < CAST('5e-324' AS numeric) THEN 0 ELSE sum(CAST(CAST("requests"."ms" AS text) AS numeric))
    FILTER (WHERE abs("requests"."ms") >= CAST('1e+290' AS float8)) + coalesce(CAST(CAST(sum("requests"."ms") FILTER
    (WHERE abs("requests"."ms") < CAST('1e+290' AS float8)) AS text) AS numeric), 0) END AS float8),
    sum("requests"."ms") FILTER (WHERE abs("requests"."ms") < CAST('1e+290' AS float8))) AS double precision) AS
    "s_023733047c21f181", CAST(NULL AS double precision) AS "s_68dcf7dd132fd820", CAST(count(*) FILTER (WHERE
    "requests"."status" >= 500) AS bigint) AS "s_3b61ac2051265ef5"
FROM "public"."requests"
WHERE "requests"."at" >= "_seek"."_start" AND "requests"."at" < "_seek"."_end" AND (("requests"."endpoint") =
    ANY(CAST(:k1_values AS text[])) OR CAST(:k1_null AS boolean) AND "requests"."endpoint" IS NULL)
GROUP BY 1 LIMIT ALL OFFSET 0) AS _grouped ON true) AS _typed
WHERE ("bucket", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN sha256(record_send(ROW(CAST("k1" AS
    text)))) ELSE record_send(ROW(CAST("k1" AS text))) END) IN
(SELECT _listed._bucket, _listed._id
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id))

-- api_1m_eba1e3d32672cfba: merge
WITH _arriving AS
(SELECT "bucket", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN sha256(record_send(ROW(CAST("k1"
    AS text)))) ELSE record_send(ROW(CAST("k1" AS text))) END AS "id", "k1", "n", "s_0e008138cca37a6e",
    "s_2d8377456a018975", "s_1e3cacefa5a673c9", "s_651fccd056d7d77b", "s_8caef07c5183e706", "s_36b7db0fbe409882",
    "s_9312a705a0159f3a", "s_023733047c21f181", "s_68dcf7dd132fd820", "s_3b61ac2051265ef5", "_sign"
FROM
(SELECT CAST("_grouped"."k1" AS text) AS "k1", coalesce("_grouped"."bucket", CAST('-infinity' AS timestamptz)) AS
    "bucket", "_grouped"."_sign" AS "_sign", "_grouped"."n" AS "n", "_grouped"."s_0e008138cca37a6e" AS
    "s_0e008138cca37a6e", "_grouped"."s_2d8377456a018975" AS "s_2d8377456a018975", "_grouped"."s_1e3cacefa5a673c9" AS
    "s_1e3cacefa5a673c9", "_grouped"."s_651fccd056d7d77b" AS "s_651fccd056d7d77b", "_grouped"."s_8caef07c5183e706" AS
    "s_8caef07c5183e706", "_grouped"."s_36b7db0fbe409882" AS "s_36b7db0fbe409882", "_grouped"."s_9312a705a0159f3a" AS
    "s_9312a705a0159f3a", "_grouped"."s_023733047c21f181" AS "s_023733047c21f181", "_grouped"."s_68dcf7dd132fd820" AS
    "s_68dcf7dd132fd820", "_grouped"."s_3b61ac2051265ef5" AS "s_3b61ac2051265ef5"
FROM
(SELECT "requests"."endpoint" AS "k1", "_origin" AS "bucket", "_sign" AS "_sign", CAST(count(*) AS bigint) AS "n",
    CAST((CAST(E'\\x76' AS bytea) || int4send(length(string_agg(substr(float8send(CAST("requests"."ms" AS float8)), 1,
    3), CAST(NULL AS bytea)))) || string_agg(substr(float8send(CAST("requests"."ms" AS float8)), 1, 3), CAST(NULL AS
    bytea))) AS bytea) AS "s_0e008138cca37a6e", CAST(max(CASE WHEN (CAST("requests"."ms" AS float8) < 0) THEN
    CAST("requests"."ms" AS float8) END) AS double precision) AS "s_2d8377456a018975", CAST(min(CASE WHEN
    (CAST("requests"."ms" AS float8) > 0) THEN CAST("requests"."ms" AS float8) END) AS double precision) AS
    "s_1e3cacefa5a673c9", CAST(NULL AS double precision[]) AS "s_651fccd056d7d77b", CAST((CAST(E'\\x68' AS bytea) ||
    int4send(length(string_agg(int4send(CAST(hashtextextended(CAST("requests"."user_id" AS text) COLLATE "C", 0) << 32
    >> 32 AS int4)), CAST(NULL AS bytea)))) || string_agg(int4send(CAST(hashtextextended(CAST("requests"."user_id" AS
    text) COLLATE "C", 0) << 32 >> 32 AS int4)), CAST(NULL AS bytea))) AS bytea) AS "s_8caef07c5183e706", CAST(NULL AS
    bigint) AS "s_36b7db0fbe409882", CAST(count("requests"."ms") AS bigint) AS "s_9312a705a0159f3a",
    CAST(coalesce(CAST(CASE WHEN abs(sum(CAST(CAST("requests"."ms" AS text) AS numeric)) FILTER (WHERE
    abs("requests"."ms") >= CAST('1e+290' AS float8)) + coalesce(CAST(CAST(sum("requests"."ms") FILTER (WHERE
    abs("requests"."ms") < CAST('1e+290' AS float8)) AS text) AS numeric), 0)) > CAST('1.7976931348623157e308' AS
    numeric) THEN (sum(CAST(CAST("requests"."ms" AS text) AS numeric)) FILTER (WHERE abs("requests"."ms") >=
    CAST('1e+290' AS float8)) + coalesce(CAST(CAST(sum("requests"."ms") FILTER (WHERE abs("requests"."ms") <
    CAST('1e+290' AS float8)) AS text) AS numeric), 0)) * CAST('Infinity' AS numeric) WHEN
    abs(sum(CAST(CAST("requests"."ms" AS text) AS numeric)) FILTER (WHERE abs("requests"."ms") >= CAST('1e+290' AS
    float8)) + coalesce(CAST(CAST(sum("requests"."ms") FILTER (WHERE abs("requests"."ms") < CAST('1e+290' AS float8)) AS
    text) AS numeric), 0)) < CAST('5e-324' AS numeric) THEN 0 ELSE sum(CAST(CAST("requests"."ms" AS text) AS numeric))
    FILTER (WHERE abs("requests"."ms") >= CAST('1e+290' AS float8)) + coalesce(CAST(CAST(sum("requests"."ms") FILTER
    (WHERE abs("requests"."ms") < CAST('1e+290' AS float8)) AS text) AS numeric), 0) END AS float8),
    sum("requests"."ms") FILTER (WHERE abs("requests"."ms") < CAST('1e+290' AS float8))) AS double precision) AS
    "s_023733047c21f181", CAST(sum(least(coalesce(abs("requests"."ms"), 0), CAST('1e+290' AS float8))) FILTER (WHERE
    "_sign" < 0) AS double precision) AS "s_68dcf7dd132fd820", CAST(count(*) FILTER (WHERE "requests"."status" >= 500)
    AS bigint) AS "s_3b61ac2051265ef5"
FROM
(SELECT "at" AS "_capture_0_log_1", "endpoint" AS "_capture_0_log_2", "status" AS "_capture_0_log_3", "user_id" AS
    "_capture_0_log_4", "ms" AS "_capture_0_log_5", "_sign", "_xid", "_logged_at", "_entry", "_kept", "_logged_in",
    coalesce(date_bin(CAST('0:01:00.000000' AS interval), CASE WHEN ("requests"."at" >= CAST('4713-01-01T00:00:00Z BC'
    AS timestamptz) AND "requests"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "requests"."at" END,
    CAST('0001-01-01T00:00:00Z' AS timestamptz)), CAST('-infinity' AS timestamptz)) AS "_origin"
FROM
(SELECT CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[1] AS timestamp with time zone) AS "at", CAST((CASE
    WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[2] AS text) AS "endpoint", CAST((CASE WHEN ("_sign" > 0) THEN "new"
    ELSE "old" END)[3] AS double precision) AS "ms", CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[4] AS
    integer) AS "status", CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[5] AS bigint) AS "user_id", "_sign"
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
FROM new[5] ELSE coalesce(rows_kept, -1) < 0 OR rows_kept & 62 <> 0 END LIMIT ALL OFFSET 0) AS "requests" LIMIT ALL
    OFFSET 0) AS capture_0_log JOIN LATERAL
(SELECT "_capture_0_log_1" AS "at", "_capture_0_log_2" AS "endpoint", "_capture_0_log_3" AS "status", "_capture_0_log_4"
    AS "user_id", "_capture_0_log_5" AS "ms") AS "requests" ON true
WHERE (NOT ("requests"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "requests"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) OR "requests"."at" < CAST(:frontier AS timestamptz)) AND ("_origin" >
    CAST('-infinity' AS timestamptz) AND "_logged_at" - CASE WHEN (CAST(:formerly_aged AS timestamptz) > "_origin") THEN
    CAST(:former_age AS interval) ELSE (CAST(:ages AS interval[]))[width_bucket("_logged_at", CAST(:ages_from AS
    timestamptz[]))] END > "_origin") IS NOT true AND NOT (EXISTS
(SELECT *
FROM unnest(CAST(:built_ranges AS tstzmultirange[]), CAST(:built_snapshots AS pg_snapshot[])) AS _built(_range,
    _snapshot)
WHERE (("_origin") <@ ("_range")) AND pg_visible_in_snapshot("_xid", "_snapshot")))
GROUP BY 1, 2, 3 LIMIT ALL OFFSET 0) AS _grouped) AS _typed), _outcome AS
(SELECT "bucket" AS "bucket", "id" AS "id", "k1" AS "k1", CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) AS "n",
    CAST(string_agg(CASE WHEN ("_sign" < 0) THEN (CAST(E'\\x2d' AS bytea) || int4send(length("s_0e008138cca37a6e")) ||
    "s_0e008138cca37a6e") ELSE "s_0e008138cca37a6e" END, CAST(NULL AS bytea)) AS bytea) AS "s_0e008138cca37a6e",
    CAST(CASE WHEN (max("s_2d8377456a018975") FILTER (WHERE "_sign" < 0) >= max("s_2d8377456a018975") FILTER (WHERE
    "_sign" > 0)) THEN 0 ELSE max("s_2d8377456a018975") FILTER (WHERE "_sign" > 0) END AS double precision) AS
    "s_2d8377456a018975", CAST(CASE WHEN (min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" < 0) <=
    min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" > 0)) THEN 0 ELSE min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" >
    0) END AS double precision) AS "s_1e3cacefa5a673c9", CAST(NULL AS double precision[]) AS "s_651fccd056d7d77b",
    CAST(string_agg("s_8caef07c5183e706", CAST(NULL AS bytea)) FILTER (WHERE "_sign" > 0) AS bytea) AS
    "s_8caef07c5183e706", CAST(NULL AS bigint) AS "s_36b7db0fbe409882", CAST(coalesce(sum("s_9312a705a0159f3a" *
    "_sign"), 0) AS bigint) AS "s_9312a705a0159f3a", CAST(CASE WHEN (sum("s_9312a705a0159f3a" * "_sign") > 0) THEN
    coalesce(CAST(CASE WHEN abs(sum(CAST(CAST("s_023733047c21f181" * "_sign" AS text) AS numeric)) FILTER (WHERE
    abs("s_023733047c21f181" * "_sign") >= CAST('1e+290' AS float8)) + coalesce(CAST(CAST(sum("s_023733047c21f181" *
    "_sign") FILTER (WHERE abs("s_023733047c21f181" * "_sign") < CAST('1e+290' AS float8)) AS text) AS numeric), 0)) >
    CAST('1.7976931348623157e308' AS numeric) THEN (sum(CAST(CAST("s_023733047c21f181" * "_sign" AS text) AS numeric))
    FILTER (WHERE abs("s_023733047c21f181" * "_sign") >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum("s_023733047c21f181" * "_sign") FILTER (WHERE abs("s_023733047c21f181" * "_sign") <
    CAST('1e+290' AS float8)) AS text) AS numeric), 0)) * CAST('Infinity' AS numeric) WHEN
    abs(sum(CAST(CAST("s_023733047c21f181" * "_sign" AS text) AS numeric)) FILTER (WHERE abs("s_023733047c21f181" *
    "_sign") >= CAST('1e+290' AS float8)) + coalesce(CAST(CAST(sum("s_023733047c21f181" * "_sign") FILTER (WHERE
    abs("s_023733047c21f181" * "_sign") < CAST('1e+290' AS float8)) AS text) AS numeric), 0)) < CAST('5e-324' AS
    numeric) THEN 0 ELSE sum(CAST(CAST("s_023733047c21f181" * "_sign" AS text) AS numeric)) FILTER (WHERE
    abs("s_023733047c21f181" * "_sign") >= CAST('1e+290' AS float8)) + coalesce(CAST(CAST(sum("s_023733047c21f181" *
    "_sign") FILTER (WHERE abs("s_023733047c21f181" * "_sign") < CAST('1e+290' AS float8)) AS text) AS numeric), 0) END
    AS float8), sum("s_023733047c21f181" * "_sign") FILTER (WHERE abs("s_023733047c21f181" * "_sign") < CAST('1e+290' AS
    float8))) END AS double precision) AS "s_023733047c21f181", CAST(CASE WHEN (sum("s_9312a705a0159f3a" * "_sign") > 0)
    THEN coalesce(sum("s_68dcf7dd132fd820") FILTER (WHERE "_sign" > 0), 0) + coalesce(CASE WHEN
    (sum("s_68dcf7dd132fd820") FILTER (WHERE "_sign" < 0) > 0) THEN greatest(sum("s_68dcf7dd132fd820") FILTER (WHERE
    "_sign" < 0), CAST('1e-280' AS float8)) END * CAST(sum("s_9312a705a0159f3a") AS float8) *
    CAST('2.220446049250313e-16' AS float8), 0) END AS double precision) AS "s_68dcf7dd132fd820",
    CAST(coalesce(sum("s_3b61ac2051265ef5" * "_sign"), 0) AS bigint) AS "s_3b61ac2051265ef5",
    CAST((CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) < 0 OR CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) > 0 AND
    (CASE WHEN (min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" < 0) <= min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign"
    > 0)) THEN 0 ELSE min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" > 0) END IS NOT NULL AND CASE WHEN
    (max("s_2d8377456a018975") FILTER (WHERE "_sign" < 0) >= max("s_2d8377456a018975") FILTER (WHERE "_sign" > 0)) THEN
    0 ELSE max("s_2d8377456a018975") FILTER (WHERE "_sign" > 0) END IS NOT NULL AND (CASE WHEN
    (min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" < 0) <= min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" > 0)) THEN
    0 ELSE min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" > 0) END = 0 OR CASE WHEN (max("s_2d8377456a018975") FILTER
    (WHERE "_sign" < 0) >= max("s_2d8377456a018975") FILTER (WHERE "_sign" > 0)) THEN 0 ELSE max("s_2d8377456a018975")
    FILTER (WHERE "_sign" > 0) END = 0) OR count("s_8caef07c5183e706") FILTER (WHERE "_sign" < 0) > 0 OR
    max(abs("s_023733047c21f181")) FILTER (WHERE "_sign" < 0) >= CAST('1e+290' AS float8) OR ((CASE WHEN
    (sum("s_9312a705a0159f3a" * "_sign") > 0) THEN coalesce(sum("s_68dcf7dd132fd820") FILTER (WHERE "_sign" > 0), 0) +
    coalesce(CASE WHEN (sum("s_68dcf7dd132fd820") FILTER (WHERE "_sign" < 0) > 0) THEN
    greatest(sum("s_68dcf7dd132fd820") FILTER (WHERE "_sign" < 0), CAST('1e-280' AS float8)) END *
    CAST(sum("s_9312a705a0159f3a") AS float8) * CAST('2.220446049250313e-16' AS float8), 0) END) / (CAST('1e-10' AS
    float8))) > abs(coalesce(sum(CASE WHEN (abs("s_023733047c21f181") < CAST('1e+290' AS float8)) THEN
    "s_023733047c21f181" END * "_sign"), 0)))) IS true AS boolean) AS "stale", CAST(max("_row") AS tid) AS "_row",
    CAST(false AS boolean) AS "_lost", CAST(sum(0 * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_malformed",
    CAST(sum("_parts"."n" * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_growth"
FROM
(SELECT "bucket", "id", "k1", "n", "s_0e008138cca37a6e", "s_2d8377456a018975", "s_1e3cacefa5a673c9",
    "s_651fccd056d7d77b", "s_8caef07c5183e706", "s_36b7db0fbe409882", "s_9312a705a0159f3a", "s_023733047c21f181",
    "s_68dcf7dd132fd820", "s_3b61ac2051265ef5", "_sign", false AS "_is_stored", CAST(NULL AS tid) AS "_row"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))
UNION ALL
SELECT _found.bucket AS bucket, _found.id AS id, _found.k1 AS k1, _found.n AS n, _found.s_0e008138cca37a6e AS
    s_0e008138cca37a6e, _found.s_2d8377456a018975 AS s_2d8377456a018975, _found.s_1e3cacefa5a673c9 AS
    s_1e3cacefa5a673c9, _found.s_651fccd056d7d77b AS s_651fccd056d7d77b, _found.s_8caef07c5183e706 AS
    s_8caef07c5183e706, _found.s_36b7db0fbe409882 AS s_36b7db0fbe409882, _found.s_9312a705a0159f3a AS
    s_9312a705a0159f3a, _found.s_023733047c21f181 AS s_023733047c21f181, _found.s_68dcf7dd132fd820 AS
    s_68dcf7dd132fd820, _found.s_3b61ac2051265ef5 AS s_3b61ac2051265ef5, 1, true AS anon_1, _found.ctid AS ctid
FROM
(SELECT DISTINCT "bucket", "id"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))) AS _wanted JOIN LATERAL
(SELECT transformd.api_1m_eba1e3d32672cfba.bucket AS bucket, transformd.api_1m_eba1e3d32672cfba.id AS id,
    transformd.api_1m_eba1e3d32672cfba.k1 AS k1, transformd.api_1m_eba1e3d32672cfba.n AS n,
    transformd.api_1m_eba1e3d32672cfba.s_0e008138cca37a6e AS s_0e008138cca37a6e,
    transformd.api_1m_eba1e3d32672cfba.s_2d8377456a018975 AS s_2d8377456a018975,
    transformd.api_1m_eba1e3d32672cfba.s_1e3cacefa5a673c9 AS s_1e3cacefa5a673c9,
    transformd.api_1m_eba1e3d32672cfba.s_651fccd056d7d77b AS s_651fccd056d7d77b,
    transformd.api_1m_eba1e3d32672cfba.s_8caef07c5183e706 AS s_8caef07c5183e706,
    transformd.api_1m_eba1e3d32672cfba.s_36b7db0fbe409882 AS s_36b7db0fbe409882,
    transformd.api_1m_eba1e3d32672cfba.s_9312a705a0159f3a AS s_9312a705a0159f3a,
    transformd.api_1m_eba1e3d32672cfba.s_023733047c21f181 AS s_023733047c21f181,
    transformd.api_1m_eba1e3d32672cfba.s_68dcf7dd132fd820 AS s_68dcf7dd132fd820,
    transformd.api_1m_eba1e3d32672cfba.s_3b61ac2051265ef5 AS s_3b61ac2051265ef5,
    transformd.api_1m_eba1e3d32672cfba.stale AS stale, transformd.api_1m_eba1e3d32672cfba.ctid AS ctid
FROM transformd.api_1m_eba1e3d32672cfba
WHERE transformd.api_1m_eba1e3d32672cfba.bucket = "_wanted"."bucket" AND transformd.api_1m_eba1e3d32672cfba.id =
    "_wanted"."id" LIMIT ALL OFFSET 0) AS _found ON true) AS _parts
GROUP BY 1, 2, 3), _added AS (INSERT INTO transformd.api_1m_eba1e3d32672cfba (bucket, id, k1, n, s_0e008138cca37a6e,
    s_2d8377456a018975, s_1e3cacefa5a673c9, s_651fccd056d7d77b, s_8caef07c5183e706, s_36b7db0fbe409882,
    s_9312a705a0159f3a, s_023733047c21f181, s_68dcf7dd132fd820, s_3b61ac2051265ef5, stale)
SELECT "bucket", "id", "k1", "n", "s_0e008138cca37a6e", "s_2d8377456a018975", "s_1e3cacefa5a673c9",
    "s_651fccd056d7d77b", "s_8caef07c5183e706", "s_36b7db0fbe409882", "s_9312a705a0159f3a", "s_023733047c21f181",
    "s_68dcf7dd132fd820", "s_3b61ac2051265ef5", "stale"
FROM _outcome
WHERE "_row" IS NULL AND "n" != 0), _updated AS (UPDATE transformd.api_1m_eba1e3d32672cfba SET n=_outcome."n",
    s_0e008138cca37a6e=_outcome."s_0e008138cca37a6e", s_2d8377456a018975=_outcome."s_2d8377456a018975",
    s_1e3cacefa5a673c9=_outcome."s_1e3cacefa5a673c9", s_651fccd056d7d77b=_outcome."s_651fccd056d7d77b",
    s_8caef07c5183e706=_outcome."s_8caef07c5183e706", s_36b7db0fbe409882=_outcome."s_36b7db0fbe409882",
    s_9312a705a0159f3a=_outcome."s_9312a705a0159f3a", s_023733047c21f181=_outcome."s_023733047c21f181",
    s_68dcf7dd132fd820=_outcome."s_68dcf7dd132fd820", s_3b61ac2051265ef5=_outcome."s_3b61ac2051265ef5",
    stale=_outcome."stale"
FROM _outcome
WHERE transformd.api_1m_eba1e3d32672cfba.ctid = _outcome."_row")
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

-- api_1m: publish
WITH _rows AS
(SELECT CAST(nullif("bucket", CAST('-infinity' AS timestamptz)) AS timestamptz) AS c0, CAST("k1" AS text) AS c1,
    CAST("n" AS bigint) AS c2, CAST(("s_651fccd056d7d77b")[1] AS double precision) AS c3, CAST(("s_651fccd056d7d77b")[2]
    AS double precision) AS c4, CAST(coalesce("s_36b7db0fbe409882", 0) AS bigint) AS c5, CAST(CASE WHEN
    (abs(CAST(coalesce("s_023733047c21f181", 0) AS float8)) BETWEEN CAST('1e-150' AS float8) AND CAST('1e150' AS float8)
    AND abs(nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0)) BETWEEN CAST('1e-150' AS float8) AND
    CAST('1e150' AS float8) OR (CAST(coalesce("s_023733047c21f181", 0) AS float8)) = 0 OR
    (nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0)) = 0) IS NOT FALSE THEN
    (CAST(coalesce("s_023733047c21f181", 0) AS float8)) / (nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0))
    ELSE CAST(CASE WHEN abs(CAST(CAST(CAST(coalesce("s_023733047c21f181", 0) AS float8) AS text) AS numeric) /
    CAST(CAST(nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0) AS text) AS numeric)) >
    CAST('1.7976931348623157e308' AS numeric) THEN (CAST(CAST(CAST(coalesce("s_023733047c21f181", 0) AS float8) AS text)
    AS numeric) / CAST(CAST(nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0) AS text) AS numeric)) *
    CAST('Infinity' AS numeric) WHEN abs(CAST(CAST(CAST(coalesce("s_023733047c21f181", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0) AS text) AS numeric)) <
    CAST('5e-324' AS numeric) THEN 0 ELSE CAST(CAST(CAST(coalesce("s_023733047c21f181", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0) AS text) AS numeric) END AS
    float8) END AS double precision) AS c6, CAST(coalesce("s_3b61ac2051265ef5", 0) AS bigint) AS c7, ("n" > 0 AND
    (CAST(nullif("bucket", CAST('-infinity' AS timestamptz)) AS timestamptz) < CAST(:dropped_before AS timestamptz)) IS
    NOT true) IS true AS "_keep", "bucket", "id", "n", "_cells0"."ctid" AS "_row"
FROM
(SELECT _found.bucket AS bucket, _found.id AS id, _found.k1 AS k1, _found.n AS n, _found.s_0e008138cca37a6e AS
    s_0e008138cca37a6e, _found.s_2d8377456a018975 AS s_2d8377456a018975, _found.s_1e3cacefa5a673c9 AS
    s_1e3cacefa5a673c9, _found.s_651fccd056d7d77b AS s_651fccd056d7d77b, _found.s_8caef07c5183e706 AS
    s_8caef07c5183e706, _found.s_36b7db0fbe409882 AS s_36b7db0fbe409882, _found.s_9312a705a0159f3a AS
    s_9312a705a0159f3a, _found.s_023733047c21f181 AS s_023733047c21f181, _found.s_68dcf7dd132fd820 AS
    s_68dcf7dd132fd820, _found.s_3b61ac2051265ef5 AS s_3b61ac2051265ef5, _found.stale AS stale, _found.ctid AS ctid
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id) JOIN LATERAL
(SELECT transformd.api_1m_eba1e3d32672cfba.bucket AS bucket, transformd.api_1m_eba1e3d32672cfba.id AS id,
    transformd.api_1m_eba1e3d32672cfba.k1 AS k1, transformd.api_1m_eba1e3d32672cfba.n AS n,
    transformd.api_1m_eba1e3d32672cfba.s_0e008138cca37a6e AS s_0e008138cca37a6e,
    transformd.api_1m_eba1e3d32672cfba.s_2d8377456a018975 AS s_2d8377456a018975,
    transformd.api_1m_eba1e3d32672cfba.s_1e3cacefa5a673c9 AS s_1e3cacefa5a673c9,
    transformd.api_1m_eba1e3d32672cfba.s_651fccd056d7d77b AS s_651fccd056d7d77b,
    transformd.api_1m_eba1e3d32672cfba.s_8caef07c5183e706 AS s_8caef07c5183e706,
    transformd.api_1m_eba1e3d32672cfba.s_36b7db0fbe409882 AS s_36b7db0fbe409882,
    transformd.api_1m_eba1e3d32672cfba.s_9312a705a0159f3a AS s_9312a705a0159f3a,
    transformd.api_1m_eba1e3d32672cfba.s_023733047c21f181 AS s_023733047c21f181,
    transformd.api_1m_eba1e3d32672cfba.s_68dcf7dd132fd820 AS s_68dcf7dd132fd820,
    transformd.api_1m_eba1e3d32672cfba.s_3b61ac2051265ef5 AS s_3b61ac2051265ef5,
    transformd.api_1m_eba1e3d32672cfba.stale AS stale, transformd.api_1m_eba1e3d32672cfba.ctid AS ctid
FROM transformd.api_1m_eba1e3d32672cfba
WHERE transformd.api_1m_eba1e3d32672cfba.bucket = _listed._bucket AND transformd.api_1m_eba1e3d32672cfba.id =
    _listed._id LIMIT ALL OFFSET 0) AS _found ON true) AS _cells0), _written AS (INSERT INTO "public"."api_1m" AS _dest
    ("minute", "endpoint", "doc_count", "ms_50", "ms_99", "users", "mean_ms", "errors")
SELECT "c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7"
FROM _rows
WHERE "_keep"
ON CONFLICT ("minute", "endpoint") DO UPDATE SET "doc_count" = "excluded"."doc_count", "ms_50" = "excluded"."ms_50",
    "ms_99" = "excluded"."ms_99", "users" = "excluded"."users", "mean_ms" = "excluded"."mean_ms", "errors" =
    "excluded"."errors"
WHERE "excluded"."doc_count" IS DISTINCT
FROM "_dest"."doc_count" OR "excluded"."ms_50" IS DISTINCT
FROM "_dest"."ms_50" AND (greatest(abs("excluded"."ms_50"), abs("_dest"."ms_50"), CAST('1e-290' AS float8)) <
    CAST('1e+307' AS float8) AND abs("excluded"."ms_50" - "_dest"."ms_50") <= greatest(abs("excluded"."ms_50"),
    abs("_dest"."ms_50"), CAST('1e-290' AS float8)) * 0) IS NOT true OR "excluded"."ms_99" IS DISTINCT
FROM "_dest"."ms_99" AND (greatest(abs("excluded"."ms_99"), abs("_dest"."ms_99"), CAST('1e-290' AS float8)) <
    CAST('1e+307' AS float8) AND abs("excluded"."ms_99" - "_dest"."ms_99") <= greatest(abs("excluded"."ms_99"),
    abs("_dest"."ms_99"), CAST('1e-290' AS float8)) * 0) IS NOT true OR "excluded"."users" IS DISTINCT
FROM "_dest"."users" OR "excluded"."mean_ms" IS DISTINCT
FROM "_dest"."mean_ms" AND (greatest(abs("excluded"."mean_ms"), abs("_dest"."mean_ms"), CAST('1e-290' AS float8)) <
    CAST('1e+307' AS float8) AND abs("excluded"."mean_ms" - "_dest"."mean_ms") <= greatest(abs("excluded"."mean_ms"),
    abs("_dest"."mean_ms"), CAST('1e-290' AS float8)) * 0) IS NOT true OR "excluded"."errors" IS DISTINCT
FROM "_dest"."errors" RETURNING 1)
SELECT
(SELECT count(*) AS count_1
FROM _written) AS anon_1,
(SELECT count(*) AS count_2
FROM _rows
WHERE NOT "_keep") AS anon_2

-- api_1h_3be4e97a2a66c7c5: create
--   k0: round 3600000000us fixed UTC 0("at") or none
--   k1: "endpoint" or none
--   n: count()
--   s_0e008138cca37a6e: ddsketch("ms")
--   s_2d8377456a018975: nearest negative("ms")
--   s_1e3cacefa5a673c9: nearest positive("ms")
--   s_651fccd056d7d77b: sketched quantiles [0.5, 0.99]("ms")
--   s_8caef07c5183e706: hyperloglog("user_id")
--   s_36b7db0fbe409882: distinct estimate("user_id")
--   s_9312a705a0159f3a: count("ms")
--   s_023733047c21f181: sum("ms")
--   s_68dcf7dd132fd820: drift("ms")
--   s_3b61ac2051265ef5: count()
CREATE TABLE "transformd"."api_1h_3be4e97a2a66c7c5" ("bucket" timestamptz, "id" bytea, "k1" text, "n" bigint,
    "s_0e008138cca37a6e" bytea, "s_2d8377456a018975" double precision, "s_1e3cacefa5a673c9" double precision,
    "s_651fccd056d7d77b" double precision[], "s_8caef07c5183e706" bytea, "s_36b7db0fbe409882" bigint,
    "s_9312a705a0159f3a" bigint, "s_023733047c21f181" double precision, "s_68dcf7dd132fd820" double precision,
    "s_3b61ac2051265ef5" bigint, stale boolean NOT NULL, PRIMARY KEY (bucket, id)) WITH (fillfactor = 90);
ALTER TABLE "transformd"."api_1h_3be4e97a2a66c7c5" SET (toast_tuple_target = 8160),
ALTER "s_0e008138cca37a6e" SET STORAGE EXTERNAL,
ALTER "s_8caef07c5183e706" SET STORAGE EXTERNAL

-- api_1h_3be4e97a2a66c7c5: read listed cells
SELECT "bucket", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN sha256(record_send(ROW(CAST("k1" AS
    text)))) ELSE record_send(ROW(CAST("k1" AS text))) END AS "id", "k1", "n", "s_0e008138cca37a6e",
    "s_2d8377456a018975", "s_1e3cacefa5a673c9", "s_651fccd056d7d77b", "s_8caef07c5183e706", "s_36b7db0fbe409882",
    "s_9312a705a0159f3a", "s_023733047c21f181", "s_68dcf7dd132fd820", "s_3b61ac2051265ef5", 1 AS "_sign"
FROM
(SELECT CAST("_grouped"."k1" AS text) AS "k1", "_grouped"."bucket" AS "bucket", "_grouped"."n" AS "n",
    "_grouped"."s_0e008138cca37a6e" AS "s_0e008138cca37a6e", "_grouped"."s_2d8377456a018975" AS "s_2d8377456a018975",
    "_grouped"."s_1e3cacefa5a673c9" AS "s_1e3cacefa5a673c9", "_grouped"."s_651fccd056d7d77b" AS "s_651fccd056d7d77b",
    "_grouped"."s_8caef07c5183e706" AS "s_8caef07c5183e706", "_grouped"."s_36b7db0fbe409882" AS "s_36b7db0fbe409882",
    "_grouped"."s_9312a705a0159f3a" AS "s_9312a705a0159f3a", "_grouped"."s_023733047c21f181" AS "s_023733047c21f181",
    "_grouped"."s_68dcf7dd132fd820" AS "s_68dcf7dd132fd820", "_grouped"."s_3b61ac2051265ef5" AS "s_3b61ac2051265ef5"
FROM unnest(CAST(:seek_buckets AS timestamptz[]), CAST(:seek_starts AS timestamptz[]), CAST(:seek_ends AS
    timestamptz[])) AS _seek(_bucket, _start, _end) JOIN LATERAL
(SELECT "k1" AS "k1", "_seek"."_bucket" AS "bucket", CAST(coalesce(sum("n"), 0) AS bigint) AS "n",
    CAST(string_agg("s_0e008138cca37a6e", CAST(NULL AS bytea)) AS bytea) AS "s_0e008138cca37a6e",
    CAST(max("s_2d8377456a018975") AS double precision) AS "s_2d8377456a018975", CAST(min("s_1e3cacefa5a673c9") AS
    double precision) AS "s_1e3cacefa5a673c9", CAST(CAST(CASE WHEN (count(*) = 1) THEN max(CAST("s_651fccd056d7d77b" AS
    text)) END AS double precision[]) AS double precision[]) AS "s_651fccd056d7d77b",
    CAST(string_agg("s_8caef07c5183e706", CAST(NULL AS bytea)) AS bytea) AS "s_8caef07c5183e706", CAST(CAST(CASE WHEN
    (count(*) = 1) THEN max(CAST("s_36b7db0fbe409882" AS text)) END AS bigint) AS bigint) AS "s_36b7db0fbe409882",
    CAST(coalesce(sum("s_9312a705a0159f3a"), 0) AS bigint) AS "s_9312a705a0159f3a", CAST(CASE WHEN
    (sum("s_9312a705a0159f3a") > 0) THEN coalesce(CAST(CASE WHEN abs(sum(CAST(CAST("s_023733047c21f181" AS text) AS
    numeric)) FILTER (WHERE abs("s_023733047c21f181") >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum("s_023733047c21f181") FILTER (WHERE abs("s_023733047c21f181") < CAST('1e+290' AS float8)) AS
    text) AS numeric), 0)) > CAST('1.7976931348623157e308' AS numeric) THEN (sum(CAST(CAST("s_023733047c21f181" AS text)
    AS numeric)) FILTER (WHERE abs("s_023733047c21f181") >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum("s_023733047c21f181") FILTER (WHERE abs("s_023733047c21f181") < CAST('1e+290' AS float8)) AS
    text) AS numeric), 0)) * CAST('Infinity' AS numeric) WHEN abs(sum(CAST(CAST("s_023733047c21f181" AS text) AS
    numeric)) FILTER (WHERE abs("s_023733047c21f181") >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum("s_023733047c21f181") FILTER (WHERE abs("s_023733047c21f181") < CAST('1e+290' AS float8)) AS
    text) AS numeric), 0)) < CAST('5e-324' AS numeric) THEN 0 ELSE sum(CAST(CAST("s_023733047c21f181" AS text) AS
    numeric)) FILTER (WHERE abs("s_023733047c21f181") >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum("s_023733047c21f181") FILTER (WHERE abs("s_023733047c21f181") < CAST('1e+290' AS float8)) AS
    text) AS numeric), 0) END AS float8), sum("s_023733047c21f181") FILTER (WHERE abs("s_023733047c21f181") <
    CAST('1e+290' AS float8))) END AS double precision) AS "s_023733047c21f181", CAST(NULL AS double precision) AS
    "s_68dcf7dd132fd820", CAST(coalesce(sum("s_3b61ac2051265ef5"), 0) AS bigint) AS "s_3b61ac2051265ef5"
FROM
(SELECT "_stored_cells"."bucket" AS "_origin", "_stored_cells"."id" AS "_parent_id", "_stored_cells"."ctid" AS "_place",
    "_stored_cells"."k1" AS "k1", date_bin(CAST('1:00:00.000000' AS interval), nullif("_stored_cells"."bucket",
    CAST('-infinity' AS timestamptz)), CAST('0001-01-01T00:00:00Z' AS timestamptz)) AS "k0", "_stored_cells"."n" AS "n",
    "_stored_cells"."s_0e008138cca37a6e" AS "s_0e008138cca37a6e", "_stored_cells"."s_2d8377456a018975" AS
    "s_2d8377456a018975", "_stored_cells"."s_1e3cacefa5a673c9" AS "s_1e3cacefa5a673c9", CAST(NULL AS double precision[])
    AS "s_651fccd056d7d77b", "_stored_cells"."s_8caef07c5183e706" AS "s_8caef07c5183e706", CAST(NULL AS bigint) AS
    "s_36b7db0fbe409882", "_stored_cells"."s_023733047c21f181" AS "s_023733047c21f181",
    "_stored_cells"."s_68dcf7dd132fd820" AS "s_68dcf7dd132fd820", "_stored_cells"."s_9312a705a0159f3a" AS
    "s_9312a705a0159f3a", "_stored_cells"."s_3b61ac2051265ef5" AS "s_3b61ac2051265ef5"
FROM transformd.api_1m_eba1e3d32672cfba AS _stored_cells
WHERE "_stored_cells"."n" > 0) AS _stored
WHERE "_parent_id" = ANY(CAST(:cell_ids AS bytea[])) AND "_origin" >= "_seek"."_start" AND "_origin" < "_seek"."_end"
    AND (("k1") = ANY(CAST(:k1_values AS text[])) OR CAST(:k1_null AS boolean) AND "k1" IS NULL)
GROUP BY 1 LIMIT ALL OFFSET 0) AS _grouped ON true) AS _typed
WHERE ("bucket", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN sha256(record_send(ROW(CAST("k1" AS
    text)))) ELSE record_send(ROW(CAST("k1" AS text))) END) IN
(SELECT _listed._bucket, _listed._id
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id))

-- api_1h_3be4e97a2a66c7c5: merge
WITH _arriving AS
(SELECT "bucket", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN sha256(record_send(ROW(CAST("k1"
    AS text)))) ELSE record_send(ROW(CAST("k1" AS text))) END AS "id", "k1", "n", "s_0e008138cca37a6e",
    "s_2d8377456a018975", "s_1e3cacefa5a673c9", "s_651fccd056d7d77b", "s_8caef07c5183e706", "s_36b7db0fbe409882",
    "s_9312a705a0159f3a", "s_023733047c21f181", "s_68dcf7dd132fd820", "s_3b61ac2051265ef5", "_sign"
FROM
(SELECT coalesce(date_bin(CAST('1:00:00.000000' AS interval), nullif("_origin", CAST('-infinity' AS timestamptz)),
    CAST('0001-01-01T00:00:00Z' AS timestamptz)), CAST('-infinity' AS timestamptz)) AS "bucket", "_sign", CAST("k1" AS
    text) AS "k1", CAST("n" AS bigint) AS "n", CAST("s_0e008138cca37a6e" AS bytea) AS "s_0e008138cca37a6e",
    CAST("s_2d8377456a018975" AS double precision) AS "s_2d8377456a018975", CAST("s_1e3cacefa5a673c9" AS double
    precision) AS "s_1e3cacefa5a673c9", CAST("s_651fccd056d7d77b" AS double precision[]) AS "s_651fccd056d7d77b",
    CAST("s_8caef07c5183e706" AS bytea) AS "s_8caef07c5183e706", CAST("s_36b7db0fbe409882" AS bigint) AS
    "s_36b7db0fbe409882", CAST("s_9312a705a0159f3a" AS bigint) AS "s_9312a705a0159f3a", CAST("s_023733047c21f181" AS
    double precision) AS "s_023733047c21f181", CAST("s_68dcf7dd132fd820" AS double precision) AS "s_68dcf7dd132fd820",
    CAST("s_3b61ac2051265ef5" AS bigint) AS "s_3b61ac2051265ef5"
FROM
(SELECT "_stored_cells"."bucket" AS "_origin", "_stored_cells"."_sign" AS "_sign", "_stored_cells"."k1" AS "k1",
    date_bin(CAST('1:00:00.000000' AS interval), nullif("_stored_cells"."bucket", CAST('-infinity' AS timestamptz)),
    CAST('0001-01-01T00:00:00Z' AS timestamptz)) AS "k0", "_stored_cells"."n" AS "n",
    "_stored_cells"."s_0e008138cca37a6e" AS "s_0e008138cca37a6e", "_stored_cells"."s_2d8377456a018975" AS
    "s_2d8377456a018975", "_stored_cells"."s_1e3cacefa5a673c9" AS "s_1e3cacefa5a673c9", CAST(NULL AS double precision[])
    AS "s_651fccd056d7d77b", "_stored_cells"."s_8caef07c5183e706" AS "s_8caef07c5183e706", CAST(NULL AS bigint) AS
    "s_36b7db0fbe409882", "_stored_cells"."s_023733047c21f181" AS "s_023733047c21f181",
    "_stored_cells"."s_68dcf7dd132fd820" AS "s_68dcf7dd132fd820", "_stored_cells"."s_9312a705a0159f3a" AS
    "s_9312a705a0159f3a", "_stored_cells"."s_3b61ac2051265ef5" AS "s_3b61ac2051265ef5"
FROM
(SELECT "bucket", "k1", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN
    sha256(record_send(ROW(CAST("k1" AS text)))) ELSE record_send(ROW(CAST("k1" AS text))) END AS "id", "_sign",
    CAST("_n" AS bigint) AS "n", CAST("_s_0e008138cca37a6e" AS bytea) AS "s_0e008138cca37a6e",
    CAST("_s_2d8377456a018975" AS double precision) AS "s_2d8377456a018975", CAST("_s_1e3cacefa5a673c9" AS double
    precision) AS "s_1e3cacefa5a673c9", CAST("_s_8caef07c5183e706" AS bytea) AS "s_8caef07c5183e706",
    CAST("_s_9312a705a0159f3a" AS bigint) AS "s_9312a705a0159f3a", CAST("_s_023733047c21f181" AS double precision) AS
    "s_023733047c21f181", CAST("_s_68dcf7dd132fd820" AS double precision) AS "s_68dcf7dd132fd820",
    CAST("_s_3b61ac2051265ef5" AS bigint) AS "s_3b61ac2051265ef5"
FROM json_to_recordset(CAST(:parts_eba1e3d32672cfba AS json)) AS _noted(bucket timestamptz, k1 text, _sign int, _n text,
    _s_0e008138cca37a6e text, _s_2d8377456a018975 text, _s_1e3cacefa5a673c9 text, _s_8caef07c5183e706 text,
    _s_9312a705a0159f3a text, _s_023733047c21f181 text, _s_68dcf7dd132fd820 text, _s_3b61ac2051265ef5 text)) AS
    _stored_cells
WHERE "_stored_cells"."n" > 0) AS _stored) AS _typed), _outcome AS
(SELECT "bucket" AS "bucket", "id" AS "id", "k1" AS "k1", CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) AS "n",
    CAST(string_agg(CASE WHEN ("_sign" < 0) THEN (CAST(E'\\x2d' AS bytea) || int4send(length("s_0e008138cca37a6e")) ||
    "s_0e008138cca37a6e") ELSE "s_0e008138cca37a6e" END, CAST(NULL AS bytea)) AS bytea) AS "s_0e008138cca37a6e",
    CAST(CASE WHEN (max("s_2d8377456a018975") FILTER (WHERE "_sign" < 0) >= max("s_2d8377456a018975") FILTER (WHERE
    "_sign" > 0)) THEN 0 ELSE max("s_2d8377456a018975") FILTER (WHERE "_sign" > 0) END AS double precision) AS
    "s_2d8377456a018975", CAST(CASE WHEN (min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" < 0) <=
    min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" > 0)) THEN 0 ELSE min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" >
    0) END AS double precision) AS "s_1e3cacefa5a673c9", CAST(NULL AS double precision[]) AS "s_651fccd056d7d77b",
    CAST(string_agg("s_8caef07c5183e706", CAST(NULL AS bytea)) FILTER (WHERE "_sign" > 0) AS bytea) AS
    "s_8caef07c5183e706", CAST(NULL AS bigint) AS "s_36b7db0fbe409882", CAST(coalesce(sum("s_9312a705a0159f3a" *
    "_sign"), 0) AS bigint) AS "s_9312a705a0159f3a", CAST(CASE WHEN (sum("s_9312a705a0159f3a" * "_sign") > 0) THEN
    coalesce(CAST(CASE WHEN abs(sum(CAST(CAST("s_023733047c21f181" * "_sign" AS text) AS numeric)) FILTER (WHERE
    abs("s_023733047c21f181" * "_sign") >= CAST('1e+290' AS float8)) + coalesce(CAST(CAST(sum("s_023733047c21f181" *
    "_sign") FILTER (WHERE abs("s_023733047c21f181" * "_sign") < CAST('1e+290' AS float8)) AS text) AS numeric), 0)) >
    CAST('1.7976931348623157e308' AS numeric) THEN (sum(CAST(CAST("s_023733047c21f181" * "_sign" AS text) AS numeric))
    FILTER (WHERE abs("s_023733047c21f181" * "_sign") >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum("s_023733047c21f181" * "_sign") FILTER (WHERE abs("s_023733047c21f181" * "_sign") <
    CAST('1e+290' AS float8)) AS text) AS numeric), 0)) * CAST('Infinity' AS numeric) WHEN
    abs(sum(CAST(CAST("s_023733047c21f181" * "_sign" AS text) AS numeric)) FILTER (WHERE abs("s_023733047c21f181" *
    "_sign") >= CAST('1e+290' AS float8)) + coalesce(CAST(CAST(sum("s_023733047c21f181" * "_sign") FILTER (WHERE
    abs("s_023733047c21f181" * "_sign") < CAST('1e+290' AS float8)) AS text) AS numeric), 0)) < CAST('5e-324' AS
    numeric) THEN 0 ELSE sum(CAST(CAST("s_023733047c21f181" * "_sign" AS text) AS numeric)) FILTER (WHERE
    abs("s_023733047c21f181" * "_sign") >= CAST('1e+290' AS float8)) + coalesce(CAST(CAST(sum("s_023733047c21f181" *
    "_sign") FILTER (WHERE abs("s_023733047c21f181" * "_sign") < CAST('1e+290' AS float8)) AS text) AS numeric), 0) END
    AS float8), sum("s_023733047c21f181" * "_sign") FILTER (WHERE abs("s_023733047c21f181" * "_sign") < CAST('1e+290' AS
    float8))) END AS double precision) AS "s_023733047c21f181", CAST(CASE WHEN (sum("s_9312a705a0159f3a" * "_sign") > 0)
    THEN coalesce(sum("s_68dcf7dd132fd820") FILTER (WHERE "_sign" > 0), 0) + coalesce(CASE WHEN
    (sum("s_68dcf7dd132fd820") FILTER (WHERE "_sign" < 0) > 0) THEN greatest(sum("s_68dcf7dd132fd820") FILTER (WHERE
    "_sign" < 0), CAST('1e-280' AS float8)) END * CAST(sum("s_9312a705a0159f3a") AS float8) *
    CAST('2.220446049250313e-16' AS float8), 0) END AS double precision) AS "s_68dcf7dd132fd820",
    CAST(coalesce(sum("s_3b61ac2051265ef5" * "_sign"), 0) AS bigint) AS "s_3b61ac2051265ef5",
    CAST((CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) < 0 OR CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) > 0 AND
    (CASE WHEN (min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" < 0) <= min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign"
    > 0)) THEN 0 ELSE min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" > 0) END IS NOT NULL AND CASE WHEN
    (max("s_2d8377456a018975") FILTER (WHERE "_sign" < 0) >= max("s_2d8377456a018975") FILTER (WHERE "_sign" > 0)) THEN
    0 ELSE max("s_2d8377456a018975") FILTER (WHERE "_sign" > 0) END IS NOT NULL AND (CASE WHEN
    (min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" < 0) <= min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" > 0)) THEN
    0 ELSE min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" > 0) END = 0 OR CASE WHEN (max("s_2d8377456a018975") FILTER
    (WHERE "_sign" < 0) >= max("s_2d8377456a018975") FILTER (WHERE "_sign" > 0)) THEN 0 ELSE max("s_2d8377456a018975")
    FILTER (WHERE "_sign" > 0) END = 0) OR count("s_8caef07c5183e706") FILTER (WHERE "_sign" < 0) > 0 OR
    max(abs("s_023733047c21f181")) FILTER (WHERE "_sign" < 0) >= CAST('1e+290' AS float8) OR ((CASE WHEN
    (sum("s_9312a705a0159f3a" * "_sign") > 0) THEN coalesce(sum("s_68dcf7dd132fd820") FILTER (WHERE "_sign" > 0), 0) +
    coalesce(CASE WHEN (sum("s_68dcf7dd132fd820") FILTER (WHERE "_sign" < 0) > 0) THEN
    greatest(sum("s_68dcf7dd132fd820") FILTER (WHERE "_sign" < 0), CAST('1e-280' AS float8)) END *
    CAST(sum("s_9312a705a0159f3a") AS float8) * CAST('2.220446049250313e-16' AS float8), 0) END) / (CAST('1e-10' AS
    float8))) > abs(coalesce(sum(CASE WHEN (abs("s_023733047c21f181") < CAST('1e+290' AS float8)) THEN
    "s_023733047c21f181" END * "_sign"), 0)))) IS true AS boolean) AS "stale", CAST(max("_row") AS tid) AS "_row",
    CAST(false AS boolean) AS "_lost", CAST(sum(0 * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_malformed",
    CAST(sum("_parts"."n" * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_growth"
FROM
(SELECT "bucket", "id", "k1", "n", "s_0e008138cca37a6e", "s_2d8377456a018975", "s_1e3cacefa5a673c9",
    "s_651fccd056d7d77b", "s_8caef07c5183e706", "s_36b7db0fbe409882", "s_9312a705a0159f3a", "s_023733047c21f181",
    "s_68dcf7dd132fd820", "s_3b61ac2051265ef5", "_sign", false AS "_is_stored", CAST(NULL AS tid) AS "_row"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))
UNION ALL
SELECT _found.bucket AS bucket, _found.id AS id, _found.k1 AS k1, _found.n AS n, _found.s_0e008138cca37a6e AS
    s_0e008138cca37a6e, _found.s_2d8377456a018975 AS s_2d8377456a018975, _found.s_1e3cacefa5a673c9 AS
    s_1e3cacefa5a673c9, _found.s_651fccd056d7d77b AS s_651fccd056d7d77b, _found.s_8caef07c5183e706 AS
    s_8caef07c5183e706, _found.s_36b7db0fbe409882 AS s_36b7db0fbe409882, _found.s_9312a705a0159f3a AS
    s_9312a705a0159f3a, _found.s_023733047c21f181 AS s_023733047c21f181, _found.s_68dcf7dd132fd820 AS
    s_68dcf7dd132fd820, _found.s_3b61ac2051265ef5 AS s_3b61ac2051265ef5, 1, true AS anon_1, _found.ctid AS ctid
FROM
(SELECT DISTINCT "bucket", "id"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))) AS _wanted JOIN LATERAL
(SELECT transformd.api_1h_3be4e97a2a66c7c5.bucket AS bucket, transformd.api_1h_3be4e97a2a66c7c5.id AS id,
    transformd.api_1h_3be4e97a2a66c7c5.k1 AS k1, transformd.api_1h_3be4e97a2a66c7c5.n AS n,
    transformd.api_1h_3be4e97a2a66c7c5.s_0e008138cca37a6e AS s_0e008138cca37a6e,
    transformd.api_1h_3be4e97a2a66c7c5.s_2d8377456a018975 AS s_2d8377456a018975,
    transformd.api_1h_3be4e97a2a66c7c5.s_1e3cacefa5a673c9 AS s_1e3cacefa5a673c9,
    transformd.api_1h_3be4e97a2a66c7c5.s_651fccd056d7d77b AS s_651fccd056d7d77b,
    transformd.api_1h_3be4e97a2a66c7c5.s_8caef07c5183e706 AS s_8caef07c5183e706,
    transformd.api_1h_3be4e97a2a66c7c5.s_36b7db0fbe409882 AS s_36b7db0fbe409882,
    transformd.api_1h_3be4e97a2a66c7c5.s_9312a705a0159f3a AS s_9312a705a0159f3a,
    transformd.api_1h_3be4e97a2a66c7c5.s_023733047c21f181 AS s_023733047c21f181,
    transformd.api_1h_3be4e97a2a66c7c5.s_68dcf7dd132fd820 AS s_68dcf7dd132fd820,
    transformd.api_1h_3be4e97a2a66c7c5.s_3b61ac2051265ef5 AS s_3b61ac2051265ef5,
    transformd.api_1h_3be4e97a2a66c7c5.stale AS stale, transformd.api_1h_3be4e97a2a66c7c5.ctid AS ctid
FROM transformd.api_1h_3be4e97a2a66c7c5
WHERE transformd.api_1h_3be4e97a2a66c7c5.bucket = "_wanted"."bucket" AND transformd.api_1h_3be4e97a2a66c7c5.id =
    "_wanted"."id" LIMIT ALL OFFSET 0) AS _found ON true) AS _parts
GROUP BY 1, 2, 3), _added AS (INSERT INTO transformd.api_1h_3be4e97a2a66c7c5 (bucket, id, k1, n, s_0e008138cca37a6e,
    s_2d8377456a018975, s_1e3cacefa5a673c9, s_651fccd056d7d77b, s_8caef07c5183e706, s_36b7db0fbe409882,
    s_9312a705a0159f3a, s_023733047c21f181, s_68dcf7dd132fd820, s_3b61ac2051265ef5, stale)
SELECT "bucket", "id", "k1", "n", "s_0e008138cca37a6e", "s_2d8377456a018975", "s_1e3cacefa5a673c9",
    "s_651fccd056d7d77b", "s_8caef07c5183e706", "s_36b7db0fbe409882", "s_9312a705a0159f3a", "s_023733047c21f181",
    "s_68dcf7dd132fd820", "s_3b61ac2051265ef5", "stale"
FROM _outcome
WHERE "_row" IS NULL AND "n" != 0), _updated AS (UPDATE transformd.api_1h_3be4e97a2a66c7c5 SET n=_outcome."n",
    s_0e008138cca37a6e=_outcome."s_0e008138cca37a6e", s_2d8377456a018975=_outcome."s_2d8377456a018975",
    s_1e3cacefa5a673c9=_outcome."s_1e3cacefa5a673c9", s_651fccd056d7d77b=_outcome."s_651fccd056d7d77b",
    s_8caef07c5183e706=_outcome."s_8caef07c5183e706", s_36b7db0fbe409882=_outcome."s_36b7db0fbe409882",
    s_9312a705a0159f3a=_outcome."s_9312a705a0159f3a", s_023733047c21f181=_outcome."s_023733047c21f181",
    s_68dcf7dd132fd820=_outcome."s_68dcf7dd132fd820", s_3b61ac2051265ef5=_outcome."s_3b61ac2051265ef5",
    stale=_outcome."stale"
FROM _outcome
WHERE transformd.api_1h_3be4e97a2a66c7c5.ctid = _outcome."_row")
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

-- api_1h: publish
WITH _rows AS
(SELECT CAST(nullif("bucket", CAST('-infinity' AS timestamptz)) AS timestamptz) AS c0, CAST("k1" AS text) AS c1,
    CAST("n" AS bigint) AS c2, CAST(("s_651fccd056d7d77b")[1] AS double precision) AS c3, CAST(("s_651fccd056d7d77b")[2]
    AS double precision) AS c4, CAST(coalesce("s_36b7db0fbe409882", 0) AS bigint) AS c5, CAST(CASE WHEN
    (abs(CAST(coalesce("s_023733047c21f181", 0) AS float8)) BETWEEN CAST('1e-150' AS float8) AND CAST('1e150' AS float8)
    AND abs(nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0)) BETWEEN CAST('1e-150' AS float8) AND
    CAST('1e150' AS float8) OR (CAST(coalesce("s_023733047c21f181", 0) AS float8)) = 0 OR
    (nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0)) = 0) IS NOT FALSE THEN
    (CAST(coalesce("s_023733047c21f181", 0) AS float8)) / (nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0))
    ELSE CAST(CASE WHEN abs(CAST(CAST(CAST(coalesce("s_023733047c21f181", 0) AS float8) AS text) AS numeric) /
    CAST(CAST(nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0) AS text) AS numeric)) >
    CAST('1.7976931348623157e308' AS numeric) THEN (CAST(CAST(CAST(coalesce("s_023733047c21f181", 0) AS float8) AS text)
    AS numeric) / CAST(CAST(nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0) AS text) AS numeric)) *
    CAST('Infinity' AS numeric) WHEN abs(CAST(CAST(CAST(coalesce("s_023733047c21f181", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0) AS text) AS numeric)) <
    CAST('5e-324' AS numeric) THEN 0 ELSE CAST(CAST(CAST(coalesce("s_023733047c21f181", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0) AS text) AS numeric) END AS
    float8) END AS double precision) AS c6, CAST(coalesce("s_3b61ac2051265ef5", 0) AS bigint) AS c7, ("n" > 0) IS true
    AS "_keep", "bucket", "id", "n", "_cells0"."ctid" AS "_row"
FROM
(SELECT _found.bucket AS bucket, _found.id AS id, _found.k1 AS k1, _found.n AS n, _found.s_0e008138cca37a6e AS
    s_0e008138cca37a6e, _found.s_2d8377456a018975 AS s_2d8377456a018975, _found.s_1e3cacefa5a673c9 AS
    s_1e3cacefa5a673c9, _found.s_651fccd056d7d77b AS s_651fccd056d7d77b, _found.s_8caef07c5183e706 AS
    s_8caef07c5183e706, _found.s_36b7db0fbe409882 AS s_36b7db0fbe409882, _found.s_9312a705a0159f3a AS
    s_9312a705a0159f3a, _found.s_023733047c21f181 AS s_023733047c21f181, _found.s_68dcf7dd132fd820 AS
    s_68dcf7dd132fd820, _found.s_3b61ac2051265ef5 AS s_3b61ac2051265ef5, _found.stale AS stale, _found.ctid AS ctid
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id) JOIN LATERAL
(SELECT transformd.api_1h_3be4e97a2a66c7c5.bucket AS bucket, transformd.api_1h_3be4e97a2a66c7c5.id AS id,
    transformd.api_1h_3be4e97a2a66c7c5.k1 AS k1, transformd.api_1h_3be4e97a2a66c7c5.n AS n,
    transformd.api_1h_3be4e97a2a66c7c5.s_0e008138cca37a6e AS s_0e008138cca37a6e,
    transformd.api_1h_3be4e97a2a66c7c5.s_2d8377456a018975 AS s_2d8377456a018975,
    transformd.api_1h_3be4e97a2a66c7c5.s_1e3cacefa5a673c9 AS s_1e3cacefa5a673c9,
    transformd.api_1h_3be4e97a2a66c7c5.s_651fccd056d7d77b AS s_651fccd056d7d77b,
    transformd.api_1h_3be4e97a2a66c7c5.s_8caef07c5183e706 AS s_8caef07c5183e706,
    transformd.api_1h_3be4e97a2a66c7c5.s_36b7db0fbe409882 AS s_36b7db0fbe409882,
    transformd.api_1h_3be4e97a2a66c7c5.s_9312a705a0159f3a AS s_9312a705a0159f3a,
    transformd.api_1h_3be4e97a2a66c7c5.s_023733047c21f181 AS s_023733047c21f181,
    transformd.api_1h_3be4e97a2a66c7c5.s_68dcf7dd132fd820 AS s_68dcf7dd132fd820,
    transformd.api_1h_3be4e97a2a66c7c5.s_3b61ac2051265ef5 AS s_3b61ac2051265ef5,
    transformd.api_1h_3be4e97a2a66c7c5.stale AS stale, transformd.api_1h_3be4e97a2a66c7c5.ctid AS ctid
FROM transformd.api_1h_3be4e97a2a66c7c5
WHERE transformd.api_1h_3be4e97a2a66c7c5.bucket = _listed._bucket AND transformd.api_1h_3be4e97a2a66c7c5.id =
    _listed._id LIMIT ALL OFFSET 0) AS _found ON true) AS _cells0), _written AS (INSERT INTO "public"."api_1h" AS _dest
    ("hour", "endpoint", "doc_count", "ms_50", "ms_99", "users", "mean_ms", "errors")
SELECT "c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7"
FROM _rows
WHERE "_keep"
ON CONFLICT ("hour", "endpoint") DO UPDATE SET "doc_count" = "excluded"."doc_count", "ms_50" = "excluded"."ms_50",
    "ms_99" = "excluded"."ms_99", "users" = "excluded"."users", "mean_ms" = "excluded"."mean_ms", "errors" =
    "excluded"."errors"
WHERE "excluded"."doc_count" IS DISTINCT
FROM "_dest"."doc_count" OR "excluded"."ms_50" IS DISTINCT
FROM "_dest"."ms_50" AND (greatest(abs("excluded"."ms_50"), abs("_dest"."ms_50"), CAST('1e-290' AS float8)) <
    CAST('1e+307' AS float8) AND abs("excluded"."ms_50" - "_dest"."ms_50") <= greatest(abs("excluded"."ms_50"),
    abs("_dest"."ms_50"), CAST('1e-290' AS float8)) * 0) IS NOT true OR "excluded"."ms_99" IS DISTINCT
FROM "_dest"."ms_99" AND (greatest(abs("excluded"."ms_99"), abs("_dest"."ms_99"), CAST('1e-290' AS float8)) <
    CAST('1e+307' AS float8) AND abs("excluded"."ms_99" - "_dest"."ms_99") <= greatest(abs("excluded"."ms_99"),
    abs("_dest"."ms_99"), CAST('1e-290' AS float8)) * 0) IS NOT true OR "excluded"."users" IS DISTINCT
FROM "_dest"."users" OR "excluded"."mean_ms" IS DISTINCT
FROM "_dest"."mean_ms" AND (greatest(abs("excluded"."mean_ms"), abs("_dest"."mean_ms"), CAST('1e-290' AS float8)) <
    CAST('1e+307' AS float8) AND abs("excluded"."mean_ms" - "_dest"."mean_ms") <= greatest(abs("excluded"."mean_ms"),
    abs("_dest"."mean_ms"), CAST('1e-290' AS float8)) * 0) IS NOT true OR "excluded"."errors" IS DISTINCT
FROM "_dest"."errors" RETURNING 1)
SELECT
(SELECT count(*) AS count_1
FROM _written) AS anon_1,
(SELECT count(*) AS count_2
FROM _rows
WHERE NOT "_keep") AS anon_2

-- api_1d_b852e7f107242115: create
--   k0: round 86400000000us fixed UTC 0("at") or none
--   n: count()
--   s_0e008138cca37a6e: ddsketch("ms")
--   s_2d8377456a018975: nearest negative("ms")
--   s_1e3cacefa5a673c9: nearest positive("ms")
--   s_651fccd056d7d77b: sketched quantiles [0.5, 0.99]("ms")
--   s_8caef07c5183e706: hyperloglog("user_id")
--   s_36b7db0fbe409882: distinct estimate("user_id")
--   s_9312a705a0159f3a: count("ms")
--   s_023733047c21f181: sum("ms")
--   s_68dcf7dd132fd820: drift("ms")
--   s_3b61ac2051265ef5: count()
CREATE TABLE "transformd"."api_1d_b852e7f107242115" ("bucket" timestamptz, "id" bytea, "n" bigint, "s_0e008138cca37a6e"
    bytea, "s_2d8377456a018975" double precision, "s_1e3cacefa5a673c9" double precision, "s_651fccd056d7d77b" double
    precision[], "s_8caef07c5183e706" bytea, "s_36b7db0fbe409882" bigint, "s_9312a705a0159f3a" bigint,
    "s_023733047c21f181" double precision, "s_68dcf7dd132fd820" double precision, "s_3b61ac2051265ef5" bigint, stale
    boolean NOT NULL, PRIMARY KEY (bucket, id)) WITH (fillfactor = 90);
ALTER TABLE "transformd"."api_1d_b852e7f107242115" SET (toast_tuple_target = 8160),
ALTER "s_0e008138cca37a6e" SET STORAGE EXTERNAL,
ALTER "s_8caef07c5183e706" SET STORAGE EXTERNAL

-- api_1d_b852e7f107242115: read listed cells
SELECT "bucket", CAST('' AS bytea) AS "id", "n", "s_0e008138cca37a6e", "s_2d8377456a018975", "s_1e3cacefa5a673c9",
    "s_651fccd056d7d77b", "s_8caef07c5183e706", "s_36b7db0fbe409882", "s_9312a705a0159f3a", "s_023733047c21f181",
    "s_68dcf7dd132fd820", "s_3b61ac2051265ef5", 1 AS "_sign"
FROM
(SELECT "_grouped"."bucket" AS "bucket", "_grouped"."n" AS "n", "_grouped"."s_0e008138cca37a6e" AS "s_0e008138cca37a6e",
    "_grouped"."s_2d8377456a018975" AS "s_2d8377456a018975", "_grouped"."s_1e3cacefa5a673c9" AS "s_1e3cacefa5a673c9",
    "_grouped"."s_651fccd056d7d77b" AS "s_651fccd056d7d77b", "_grouped"."s_8caef07c5183e706" AS "s_8caef07c5183e706",
    "_grouped"."s_36b7db0fbe409882" AS "s_36b7db0fbe409882", "_grouped"."s_9312a705a0159f3a" AS "s_9312a705a0159f3a",
    "_grouped"."s_023733047c21f181" AS "s_023733047c21f181", "_grouped"."s_68dcf7dd132fd820" AS "s_68dcf7dd132fd820",
    "_grouped"."s_3b61ac2051265ef5" AS "s_3b61ac2051265ef5"
FROM unnest(CAST(:seek_buckets AS timestamptz[]), CAST(:seek_starts AS timestamptz[]), CAST(:seek_ends AS
    timestamptz[])) AS _seek(_bucket, _start, _end) JOIN LATERAL
(SELECT "_seek"."_bucket" AS "bucket", CAST(coalesce(sum("n"), 0) AS bigint) AS "n",
    CAST(string_agg("s_0e008138cca37a6e", CAST(NULL AS bytea)) AS bytea) AS "s_0e008138cca37a6e",
    CAST(max("s_2d8377456a018975") AS double precision) AS "s_2d8377456a018975", CAST(min("s_1e3cacefa5a673c9") AS
    double precision) AS "s_1e3cacefa5a673c9", CAST(CAST(CASE WHEN (count(*) = 1) THEN max(CAST("s_651fccd056d7d77b" AS
    text)) END AS double precision[]) AS double precision[]) AS "s_651fccd056d7d77b",
    CAST(string_agg("s_8caef07c5183e706", CAST(NULL AS bytea)) AS bytea) AS "s_8caef07c5183e706", CAST(CAST(CASE WHEN
    (count(*) = 1) THEN max(CAST("s_36b7db0fbe409882" AS text)) END AS bigint) AS bigint) AS "s_36b7db0fbe409882",
    CAST(coalesce(sum("s_9312a705a0159f3a"), 0) AS bigint) AS "s_9312a705a0159f3a", CAST(CASE WHEN
    (sum("s_9312a705a0159f3a") > 0) THEN coalesce(CAST(CASE WHEN abs(sum(CAST(CAST("s_023733047c21f181" AS text) AS
    numeric)) FILTER (WHERE abs("s_023733047c21f181") >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum("s_023733047c21f181") FILTER (WHERE abs("s_023733047c21f181") < CAST('1e+290' AS float8)) AS
    text) AS numeric), 0)) > CAST('1.7976931348623157e308' AS numeric) THEN (sum(CAST(CAST("s_023733047c21f181" AS text)
    AS numeric)) FILTER (WHERE abs("s_023733047c21f181") >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum("s_023733047c21f181") FILTER (WHERE abs("s_023733047c21f181") < CAST('1e+290' AS float8)) AS
    text) AS numeric), 0)) * CAST('Infinity' AS numeric) WHEN abs(sum(CAST(CAST("s_023733047c21f181" AS text) AS
    numeric)) FILTER (WHERE abs("s_023733047c21f181") >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum("s_023733047c21f181") FILTER (WHERE abs("s_023733047c21f181") < CAST('1e+290' AS float8)) AS
    text) AS numeric), 0)) < CAST('5e-324' AS numeric) THEN 0 ELSE sum(CAST(CAST("s_023733047c21f181" AS text) AS
    numeric)) FILTER (WHERE abs("s_023733047c21f181") >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum("s_023733047c21f181") FILTER (WHERE abs("s_023733047c21f181") < CAST('1e+290' AS float8)) AS
    text) AS numeric), 0) END AS float8), sum("s_023733047c21f181") FILTER (WHERE abs("s_023733047c21f181") <
    CAST('1e+290' AS float8))) END AS double precision) AS "s_023733047c21f181", CAST(NULL AS double precision) AS
    "s_68dcf7dd132fd820", CAST(coalesce(sum("s_3b61ac2051265ef5"), 0) AS bigint) AS "s_3b61ac2051265ef5"
FROM
(SELECT "_stored_cells"."bucket" AS "_origin", "_stored_cells"."id" AS "_parent_id", "_stored_cells"."ctid" AS "_place",
    date_bin(CAST('24:00:00.000000' AS interval), nullif("_stored_cells"."bucket", CAST('-infinity' AS timestamptz)),
    CAST('0001-01-01T00:00:00Z' AS timestamptz)) AS "k0", "_stored_cells"."n" AS "n",
    "_stored_cells"."s_0e008138cca37a6e" AS "s_0e008138cca37a6e", "_stored_cells"."s_2d8377456a018975" AS
    "s_2d8377456a018975", "_stored_cells"."s_1e3cacefa5a673c9" AS "s_1e3cacefa5a673c9", CAST(NULL AS double precision[])
    AS "s_651fccd056d7d77b", "_stored_cells"."s_8caef07c5183e706" AS "s_8caef07c5183e706", CAST(NULL AS bigint) AS
    "s_36b7db0fbe409882", "_stored_cells"."s_023733047c21f181" AS "s_023733047c21f181",
    "_stored_cells"."s_68dcf7dd132fd820" AS "s_68dcf7dd132fd820", "_stored_cells"."s_9312a705a0159f3a" AS
    "s_9312a705a0159f3a", "_stored_cells"."s_3b61ac2051265ef5" AS "s_3b61ac2051265ef5"
FROM transformd.api_1h_3be4e97a2a66c7c5 AS _stored_cells
WHERE "_stored_cells"."n" > 0) AS _stored
WHERE "_origin" >= "_seek"."_start" AND "_origin" < "_seek"."_end" HAVING count(*) > 0 LIMIT ALL OFFSET 0) AS _grouped
    ON true) AS _typed
WHERE ("bucket", CAST('' AS bytea)) IN
(SELECT _listed._bucket, _listed._id
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id))

-- api_1d_b852e7f107242115: merge
WITH _arriving AS
(SELECT "bucket", CAST('' AS bytea) AS "id", "n", "s_0e008138cca37a6e", "s_2d8377456a018975", "s_1e3cacefa5a673c9",
    "s_651fccd056d7d77b", "s_8caef07c5183e706", "s_36b7db0fbe409882", "s_9312a705a0159f3a", "s_023733047c21f181",
    "s_68dcf7dd132fd820", "s_3b61ac2051265ef5", "_sign"
FROM
(SELECT coalesce(date_bin(CAST('24:00:00.000000' AS interval), nullif("_origin", CAST('-infinity' AS timestamptz)),
    CAST('0001-01-01T00:00:00Z' AS timestamptz)), CAST('-infinity' AS timestamptz)) AS "bucket", "_sign", CAST("n" AS
    bigint) AS "n", CAST("s_0e008138cca37a6e" AS bytea) AS "s_0e008138cca37a6e", CAST("s_2d8377456a018975" AS double
    precision) AS "s_2d8377456a018975", CAST("s_1e3cacefa5a673c9" AS double precision) AS "s_1e3cacefa5a673c9",
    CAST("s_651fccd056d7d77b" AS double precision[]) AS "s_651fccd056d7d77b", CAST("s_8caef07c5183e706" AS bytea) AS
    "s_8caef07c5183e706", CAST("s_36b7db0fbe409882" AS bigint) AS "s_36b7db0fbe409882", CAST("s_9312a705a0159f3a" AS
    bigint) AS "s_9312a705a0159f3a", CAST("s_023733047c21f181" AS double precision) AS "s_023733047c21f181",
    CAST("s_68dcf7dd132fd820" AS double precision) AS "s_68dcf7dd132fd820", CAST("s_3b61ac2051265ef5" AS bigint) AS
    "s_3b61ac2051265ef5"
FROM
(SELECT "_stored_cells"."bucket" AS "_origin", "_stored_cells"."_sign" AS "_sign", date_bin(CAST('24:00:00.000000' AS
    interval), nullif("_stored_cells"."bucket", CAST('-infinity' AS timestamptz)), CAST('0001-01-01T00:00:00Z' AS
    timestamptz)) AS "k0", "_stored_cells"."n" AS "n", "_stored_cells"."s_0e008138cca37a6e" AS "s_0e008138cca37a6e",
    "_stored_cells"."s_2d8377456a018975" AS "s_2d8377456a018975", "_stored_cells"."s_1e3cacefa5a673c9" AS
    "s_1e3cacefa5a673c9", CAST(NULL AS double precision[]) AS "s_651fccd056d7d77b", "_stored_cells"."s_8caef07c5183e706"
    AS "s_8caef07c5183e706", CAST(NULL AS bigint) AS "s_36b7db0fbe409882", "_stored_cells"."s_023733047c21f181" AS
    "s_023733047c21f181", "_stored_cells"."s_68dcf7dd132fd820" AS "s_68dcf7dd132fd820",
    "_stored_cells"."s_9312a705a0159f3a" AS "s_9312a705a0159f3a", "_stored_cells"."s_3b61ac2051265ef5" AS
    "s_3b61ac2051265ef5"
FROM
(SELECT "bucket", "k1", CASE WHEN (length(record_send(ROW(CAST("k1" AS text)))) > 160) THEN
    sha256(record_send(ROW(CAST("k1" AS text)))) ELSE record_send(ROW(CAST("k1" AS text))) END AS "id", "_sign",
    CAST("_n" AS bigint) AS "n", CAST("_s_0e008138cca37a6e" AS bytea) AS "s_0e008138cca37a6e",
    CAST("_s_2d8377456a018975" AS double precision) AS "s_2d8377456a018975", CAST("_s_1e3cacefa5a673c9" AS double
    precision) AS "s_1e3cacefa5a673c9", CAST("_s_8caef07c5183e706" AS bytea) AS "s_8caef07c5183e706",
    CAST("_s_9312a705a0159f3a" AS bigint) AS "s_9312a705a0159f3a", CAST("_s_023733047c21f181" AS double precision) AS
    "s_023733047c21f181", CAST("_s_68dcf7dd132fd820" AS double precision) AS "s_68dcf7dd132fd820",
    CAST("_s_3b61ac2051265ef5" AS bigint) AS "s_3b61ac2051265ef5"
FROM json_to_recordset(CAST(:parts_3be4e97a2a66c7c5 AS json)) AS _noted(bucket timestamptz, k1 text, _sign int, _n text,
    _s_0e008138cca37a6e text, _s_2d8377456a018975 text, _s_1e3cacefa5a673c9 text, _s_8caef07c5183e706 text,
    _s_9312a705a0159f3a text, _s_023733047c21f181 text, _s_68dcf7dd132fd820 text, _s_3b61ac2051265ef5 text)) AS
    _stored_cells
WHERE "_stored_cells"."n" > 0) AS _stored) AS _typed), _outcome AS
(SELECT "bucket" AS "bucket", "id" AS "id", CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) AS "n", CAST(string_agg(CASE
    WHEN ("_sign" < 0) THEN (CAST(E'\\x2d' AS bytea) || int4send(length("s_0e008138cca37a6e")) || "s_0e008138cca37a6e")
    ELSE "s_0e008138cca37a6e" END, CAST(NULL AS bytea)) AS bytea) AS "s_0e008138cca37a6e", CAST(CASE WHEN
    (max("s_2d8377456a018975") FILTER (WHERE "_sign" < 0) >= max("s_2d8377456a018975") FILTER (WHERE "_sign" > 0)) THEN
    0 ELSE max("s_2d8377456a018975") FILTER (WHERE "_sign" > 0) END AS double precision) AS "s_2d8377456a018975",
    CAST(CASE WHEN (min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" < 0) <= min("s_1e3cacefa5a673c9") FILTER (WHERE
    "_sign" > 0)) THEN 0 ELSE min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" > 0) END AS double precision) AS
    "s_1e3cacefa5a673c9", CAST(NULL AS double precision[]) AS "s_651fccd056d7d77b",
    CAST(string_agg("s_8caef07c5183e706", CAST(NULL AS bytea)) FILTER (WHERE "_sign" > 0) AS bytea) AS
    "s_8caef07c5183e706", CAST(NULL AS bigint) AS "s_36b7db0fbe409882", CAST(coalesce(sum("s_9312a705a0159f3a" *
    "_sign"), 0) AS bigint) AS "s_9312a705a0159f3a", CAST(CASE WHEN (sum("s_9312a705a0159f3a" * "_sign") > 0) THEN
    coalesce(CAST(CASE WHEN abs(sum(CAST(CAST("s_023733047c21f181" * "_sign" AS text) AS numeric)) FILTER (WHERE
    abs("s_023733047c21f181" * "_sign") >= CAST('1e+290' AS float8)) + coalesce(CAST(CAST(sum("s_023733047c21f181" *
    "_sign") FILTER (WHERE abs("s_023733047c21f181" * "_sign") < CAST('1e+290' AS float8)) AS text) AS numeric), 0)) >
    CAST('1.7976931348623157e308' AS numeric) THEN (sum(CAST(CAST("s_023733047c21f181" * "_sign" AS text) AS numeric))
    FILTER (WHERE abs("s_023733047c21f181" * "_sign") >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum("s_023733047c21f181" * "_sign") FILTER (WHERE abs("s_023733047c21f181" * "_sign") <
    CAST('1e+290' AS float8)) AS text) AS numeric), 0)) * CAST('Infinity' AS numeric) WHEN
    abs(sum(CAST(CAST("s_023733047c21f181" * "_sign" AS text) AS numeric)) FILTER (WHERE abs("s_023733047c21f181" *
    "_sign") >= CAST('1e+290' AS float8)) + coalesce(CAST(CAST(sum("s_023733047c21f181" * "_sign") FILTER (WHERE
    abs("s_023733047c21f181" * "_sign") < CAST('1e+290' AS float8)) AS text) AS numeric), 0)) < CAST('5e-324' AS
    numeric) THEN 0 ELSE sum(CAST(CAST("s_023733047c21f181" * "_sign" AS text) AS numeric)) FILTER (WHERE
    abs("s_023733047c21f181" * "_sign") >= CAST('1e+290' AS float8)) + coalesce(CAST(CAST(sum("s_023733047c21f181" *
    "_sign") FILTER (WHERE abs("s_023733047c21f181" * "_sign") < CAST('1e+290' AS float8)) AS text) AS numeric), 0) END
    AS float8), sum("s_023733047c21f181" * "_sign") FILTER (WHERE abs("s_023733047c21f181" * "_sign") < CAST('1e+290' AS
    float8))) END AS double precision) AS "s_023733047c21f181", CAST(CASE WHEN (sum("s_9312a705a0159f3a" * "_sign") > 0)
    THEN coalesce(sum("s_68dcf7dd132fd820") FILTER (WHERE "_sign" > 0), 0) + coalesce(CASE WHEN
    (sum("s_68dcf7dd132fd820") FILTER (WHERE "_sign" < 0) > 0) THEN greatest(sum("s_68dcf7dd132fd820") FILTER (WHERE
    "_sign" < 0), CAST('1e-280' AS float8)) END * CAST(sum("s_9312a705a0159f3a") AS float8) *
    CAST('2.220446049250313e-16' AS float8), 0) END AS double precision) AS "s_68dcf7dd132fd820",
    CAST(coalesce(sum("s_3b61ac2051265ef5" * "_sign"), 0) AS bigint) AS "s_3b61ac2051265ef5",
    CAST((CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) < 0 OR CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) > 0 AND
    (CASE WHEN (min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" < 0) <= min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign"
    > 0)) THEN 0 ELSE min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" > 0) END IS NOT NULL AND CASE WHEN
    (max("s_2d8377456a018975") FILTER (WHERE "_sign" < 0) >= max("s_2d8377456a018975") FILTER (WHERE "_sign" > 0)) THEN
    0 ELSE max("s_2d8377456a018975") FILTER (WHERE "_sign" > 0) END IS NOT NULL AND (CASE WHEN
    (min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" < 0) <= min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" > 0)) THEN
    0 ELSE min("s_1e3cacefa5a673c9") FILTER (WHERE "_sign" > 0) END = 0 OR CASE WHEN (max("s_2d8377456a018975") FILTER
    (WHERE "_sign" < 0) >= max("s_2d8377456a018975") FILTER (WHERE "_sign" > 0)) THEN 0 ELSE max("s_2d8377456a018975")
    FILTER (WHERE "_sign" > 0) END = 0) OR count("s_8caef07c5183e706") FILTER (WHERE "_sign" < 0) > 0 OR
    max(abs("s_023733047c21f181")) FILTER (WHERE "_sign" < 0) >= CAST('1e+290' AS float8) OR ((CASE WHEN
    (sum("s_9312a705a0159f3a" * "_sign") > 0) THEN coalesce(sum("s_68dcf7dd132fd820") FILTER (WHERE "_sign" > 0), 0) +
    coalesce(CASE WHEN (sum("s_68dcf7dd132fd820") FILTER (WHERE "_sign" < 0) > 0) THEN
    greatest(sum("s_68dcf7dd132fd820") FILTER (WHERE "_sign" < 0), CAST('1e-280' AS float8)) END *
    CAST(sum("s_9312a705a0159f3a") AS float8) * CAST('2.220446049250313e-16' AS float8), 0) END) / (CAST('1e-10' AS
    float8))) > abs(coalesce(sum(CASE WHEN (abs("s_023733047c21f181") < CAST('1e+290' AS float8)) THEN
    "s_023733047c21f181" END * "_sign"), 0)))) IS true AS boolean) AS "stale", CAST(max("_row") AS tid) AS "_row",
    CAST(false AS boolean) AS "_lost", CAST(sum(0 * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_malformed",
    CAST(sum("_parts"."n" * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_growth"
FROM
(SELECT "bucket", "id", "n", "s_0e008138cca37a6e", "s_2d8377456a018975", "s_1e3cacefa5a673c9", "s_651fccd056d7d77b",
    "s_8caef07c5183e706", "s_36b7db0fbe409882", "s_9312a705a0159f3a", "s_023733047c21f181", "s_68dcf7dd132fd820",
    "s_3b61ac2051265ef5", "_sign", false AS "_is_stored", CAST(NULL AS tid) AS "_row"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))
UNION ALL
SELECT _found.bucket AS bucket, _found.id AS id, _found.n AS n, _found.s_0e008138cca37a6e AS s_0e008138cca37a6e,
    _found.s_2d8377456a018975 AS s_2d8377456a018975, _found.s_1e3cacefa5a673c9 AS s_1e3cacefa5a673c9,
    _found.s_651fccd056d7d77b AS s_651fccd056d7d77b, _found.s_8caef07c5183e706 AS s_8caef07c5183e706,
    _found.s_36b7db0fbe409882 AS s_36b7db0fbe409882, _found.s_9312a705a0159f3a AS s_9312a705a0159f3a,
    _found.s_023733047c21f181 AS s_023733047c21f181, _found.s_68dcf7dd132fd820 AS s_68dcf7dd132fd820,
    _found.s_3b61ac2051265ef5 AS s_3b61ac2051265ef5, 1, true AS anon_1, _found.ctid AS ctid
FROM
(SELECT DISTINCT "bucket", "id"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))) AS _wanted JOIN LATERAL
(SELECT transformd.api_1d_b852e7f107242115.bucket AS bucket, transformd.api_1d_b852e7f107242115.id AS id,
    transformd.api_1d_b852e7f107242115.n AS n, transformd.api_1d_b852e7f107242115.s_0e008138cca37a6e AS
    s_0e008138cca37a6e, transformd.api_1d_b852e7f107242115.s_2d8377456a018975 AS s_2d8377456a018975,
    transformd.api_1d_b852e7f107242115.s_1e3cacefa5a673c9 AS s_1e3cacefa5a673c9,
    transformd.api_1d_b852e7f107242115.s_651fccd056d7d77b AS s_651fccd056d7d77b,
    transformd.api_1d_b852e7f107242115.s_8caef07c5183e706 AS s_8caef07c5183e706,
    transformd.api_1d_b852e7f107242115.s_36b7db0fbe409882 AS s_36b7db0fbe409882,
    transformd.api_1d_b852e7f107242115.s_9312a705a0159f3a AS s_9312a705a0159f3a,
    transformd.api_1d_b852e7f107242115.s_023733047c21f181 AS s_023733047c21f181,
    transformd.api_1d_b852e7f107242115.s_68dcf7dd132fd820 AS s_68dcf7dd132fd820,
    transformd.api_1d_b852e7f107242115.s_3b61ac2051265ef5 AS s_3b61ac2051265ef5,
    transformd.api_1d_b852e7f107242115.stale AS stale, transformd.api_1d_b852e7f107242115.ctid AS ctid
FROM transformd.api_1d_b852e7f107242115
WHERE transformd.api_1d_b852e7f107242115.bucket = "_wanted"."bucket" AND transformd.api_1d_b852e7f107242115.id =
    "_wanted"."id" LIMIT ALL OFFSET 0) AS _found ON true) AS _parts
GROUP BY 1, 2), _added AS (INSERT INTO transformd.api_1d_b852e7f107242115 (bucket, id, n, s_0e008138cca37a6e,
    s_2d8377456a018975, s_1e3cacefa5a673c9, s_651fccd056d7d77b, s_8caef07c5183e706, s_36b7db0fbe409882,
    s_9312a705a0159f3a, s_023733047c21f181, s_68dcf7dd132fd820, s_3b61ac2051265ef5, stale)
SELECT "bucket", "id", "n", "s_0e008138cca37a6e", "s_2d8377456a018975", "s_1e3cacefa5a673c9", "s_651fccd056d7d77b",
    "s_8caef07c5183e706", "s_36b7db0fbe409882", "s_9312a705a0159f3a", "s_023733047c21f181", "s_68dcf7dd132fd820",
    "s_3b61ac2051265ef5", "stale"
FROM _outcome
WHERE "_row" IS NULL AND "n" != 0), _updated AS (UPDATE transformd.api_1d_b852e7f107242115 SET n=_outcome."n",
    s_0e008138cca37a6e=_outcome."s_0e008138cca37a6e", s_2d8377456a018975=_outcome."s_2d8377456a018975",
    s_1e3cacefa5a673c9=_outcome."s_1e3cacefa5a673c9", s_651fccd056d7d77b=_outcome."s_651fccd056d7d77b",
    s_8caef07c5183e706=_outcome."s_8caef07c5183e706", s_36b7db0fbe409882=_outcome."s_36b7db0fbe409882",
    s_9312a705a0159f3a=_outcome."s_9312a705a0159f3a", s_023733047c21f181=_outcome."s_023733047c21f181",
    s_68dcf7dd132fd820=_outcome."s_68dcf7dd132fd820", s_3b61ac2051265ef5=_outcome."s_3b61ac2051265ef5",
    stale=_outcome."stale"
FROM _outcome
WHERE transformd.api_1d_b852e7f107242115.ctid = _outcome."_row")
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

-- api_1d: publish
WITH _rows AS
(SELECT CAST(nullif("bucket", CAST('-infinity' AS timestamptz)) AS timestamptz) AS c0, CAST("n" AS bigint) AS c1,
    CAST(("s_651fccd056d7d77b")[1] AS double precision) AS c2, CAST(("s_651fccd056d7d77b")[2] AS double precision) AS
    c3, CAST(coalesce("s_36b7db0fbe409882", 0) AS bigint) AS c4, CAST(CASE WHEN (abs(CAST(coalesce("s_023733047c21f181",
    0) AS float8)) BETWEEN CAST('1e-150' AS float8) AND CAST('1e150' AS float8) AND
    abs(nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0)) BETWEEN CAST('1e-150' AS float8) AND CAST('1e150'
    AS float8) OR (CAST(coalesce("s_023733047c21f181", 0) AS float8)) = 0 OR (nullif(CAST(coalesce("s_9312a705a0159f3a",
    0) AS float8), 0)) = 0) IS NOT FALSE THEN (CAST(coalesce("s_023733047c21f181", 0) AS float8)) /
    (nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0)) ELSE CAST(CASE WHEN
    abs(CAST(CAST(CAST(coalesce("s_023733047c21f181", 0) AS float8) AS text) AS numeric) /
    CAST(CAST(nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0) AS text) AS numeric)) >
    CAST('1.7976931348623157e308' AS numeric) THEN (CAST(CAST(CAST(coalesce("s_023733047c21f181", 0) AS float8) AS text)
    AS numeric) / CAST(CAST(nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0) AS text) AS numeric)) *
    CAST('Infinity' AS numeric) WHEN abs(CAST(CAST(CAST(coalesce("s_023733047c21f181", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0) AS text) AS numeric)) <
    CAST('5e-324' AS numeric) THEN 0 ELSE CAST(CAST(CAST(coalesce("s_023733047c21f181", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0) AS text) AS numeric) END AS
    float8) END AS double precision) AS c5, CAST(coalesce("s_3b61ac2051265ef5", 0) AS bigint) AS c6, ("n" > 0) IS true
    AS "_keep", "bucket", "id", "n", "_cells0"."ctid" AS "_row"
FROM
(SELECT _found.bucket AS bucket, _found.id AS id, _found.n AS n, _found.s_0e008138cca37a6e AS s_0e008138cca37a6e,
    _found.s_2d8377456a018975 AS s_2d8377456a018975, _found.s_1e3cacefa5a673c9 AS s_1e3cacefa5a673c9,
    _found.s_651fccd056d7d77b AS s_651fccd056d7d77b, _found.s_8caef07c5183e706 AS s_8caef07c5183e706,
    _found.s_36b7db0fbe409882 AS s_36b7db0fbe409882, _found.s_9312a705a0159f3a AS s_9312a705a0159f3a,
    _found.s_023733047c21f181 AS s_023733047c21f181, _found.s_68dcf7dd132fd820 AS s_68dcf7dd132fd820,
    _found.s_3b61ac2051265ef5 AS s_3b61ac2051265ef5, _found.stale AS stale, _found.ctid AS ctid
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id) JOIN LATERAL
(SELECT transformd.api_1d_b852e7f107242115.bucket AS bucket, transformd.api_1d_b852e7f107242115.id AS id,
    transformd.api_1d_b852e7f107242115.n AS n, transformd.api_1d_b852e7f107242115.s_0e008138cca37a6e AS
    s_0e008138cca37a6e, transformd.api_1d_b852e7f107242115.s_2d8377456a018975 AS s_2d8377456a018975,
    transformd.api_1d_b852e7f107242115.s_1e3cacefa5a673c9 AS s_1e3cacefa5a673c9,
    transformd.api_1d_b852e7f107242115.s_651fccd056d7d77b AS s_651fccd056d7d77b,
    transformd.api_1d_b852e7f107242115.s_8caef07c5183e706 AS s_8caef07c5183e706,
    transformd.api_1d_b852e7f107242115.s_36b7db0fbe409882 AS s_36b7db0fbe409882,
    transformd.api_1d_b852e7f107242115.s_9312a705a0159f3a AS s_9312a705a0159f3a,
    transformd.api_1d_b852e7f107242115.s_023733047c21f181 AS s_023733047c21f181,
    transformd.api_1d_b852e7f107242115.s_68dcf7dd132fd820 AS s_68dcf7dd132fd820,
    transformd.api_1d_b852e7f107242115.s_3b61ac2051265ef5 AS s_3b61ac2051265ef5,
    transformd.api_1d_b852e7f107242115.stale AS stale, transformd.api_1d_b852e7f107242115.ctid AS ctid
FROM transformd.api_1d_b852e7f107242115
WHERE transformd.api_1d_b852e7f107242115.bucket = _listed._bucket AND transformd.api_1d_b852e7f107242115.id =
    _listed._id LIMIT ALL OFFSET 0) AS _found ON true) AS _cells0), _written AS (INSERT INTO "public"."api_1d" AS _dest
    ("day", "doc_count", "ms_50", "ms_99", "users", "mean_ms", "errors")
SELECT "c0", "c1", "c2", "c3", "c4", "c5", "c6"
FROM _rows
WHERE "_keep"
ON CONFLICT ("day") DO UPDATE SET "doc_count" = "excluded"."doc_count", "ms_50" = "excluded"."ms_50", "ms_99" =
    "excluded"."ms_99", "users" = "excluded"."users", "mean_ms" = "excluded"."mean_ms", "errors" = "excluded"."errors"
WHERE "excluded"."doc_count" IS DISTINCT
FROM "_dest"."doc_count" OR "excluded"."ms_50" IS DISTINCT
FROM "_dest"."ms_50" AND (greatest(abs("excluded"."ms_50"), abs("_dest"."ms_50"), CAST('1e-290' AS float8)) <
    CAST('1e+307' AS float8) AND abs("excluded"."ms_50" - "_dest"."ms_50") <= greatest(abs("excluded"."ms_50"),
    abs("_dest"."ms_50"), CAST('1e-290' AS float8)) * 0) IS NOT true OR "excluded"."ms_99" IS DISTINCT
FROM "_dest"."ms_99" AND (greatest(abs("excluded"."ms_99"), abs("_dest"."ms_99"), CAST('1e-290' AS float8)) <
    CAST('1e+307' AS float8) AND abs("excluded"."ms_99" - "_dest"."ms_99") <= greatest(abs("excluded"."ms_99"),
    abs("_dest"."ms_99"), CAST('1e-290' AS float8)) * 0) IS NOT true OR "excluded"."users" IS DISTINCT
FROM "_dest"."users" OR "excluded"."mean_ms" IS DISTINCT
FROM "_dest"."mean_ms" AND (greatest(abs("excluded"."mean_ms"), abs("_dest"."mean_ms"), CAST('1e-290' AS float8)) <
    CAST('1e+307' AS float8) AND abs("excluded"."mean_ms" - "_dest"."mean_ms") <= greatest(abs("excluded"."mean_ms"),
    abs("_dest"."mean_ms"), CAST('1e-290' AS float8)) * 0) IS NOT true OR "excluded"."errors" IS DISTINCT
FROM "_dest"."errors" RETURNING 1)
SELECT
(SELECT count(*) AS count_1
FROM _written) AS anon_1,
(SELECT count(*) AS count_2
FROM _rows
WHERE NOT "_keep") AS anon_2

