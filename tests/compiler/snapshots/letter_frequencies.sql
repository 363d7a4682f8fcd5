-- letter_frequencies_21f2c56bf3902b21: create
--   k0: round 86400000000us fixed UTC 0("sent_at") or none
--   n: count()
CREATE TABLE "transformd"."letter_frequencies_21f2c56bf3902b21" ("bucket" timestamptz, "id" bytea, "n" bigint, stale
    boolean NOT NULL, PRIMARY KEY (bucket, id)) WITH (fillfactor = 90)

-- letter_frequencies_21f2c56bf3902b21: read listed cells
SELECT "bucket", CAST('' AS bytea) AS "id", "n", 1 AS "_sign"
FROM
(SELECT "_grouped"."bucket" AS "bucket", "_grouped"."n" AS "n"
FROM unnest(CAST(:seek_buckets AS timestamptz[]), CAST(:seek_starts AS timestamptz[]), CAST(:seek_ends AS
    timestamptz[])) AS _seek(_bucket, _start, _end) JOIN LATERAL
(SELECT "_seek"."_bucket" AS "bucket", CAST(count(*) AS bigint) AS "n"
FROM "public"."messages"
WHERE "messages"."sent_at" >= "_seek"."_start" AND "messages"."sent_at" < "_seek"."_end" HAVING count(*) > 0 LIMIT ALL
    OFFSET 0) AS _grouped ON true) AS _typed
WHERE ("bucket", CAST('' AS bytea)) IN
(SELECT _listed._bucket, _listed._id
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id))

-- letter_frequencies_21f2c56bf3902b21: merge
WITH _arriving AS
(SELECT "bucket", CAST('' AS bytea) AS "id", "n", 1 AS "_sign"
FROM
(SELECT "_grouped"."bucket" AS "bucket", "_grouped"."n" AS "n"
FROM unnest(CAST(:seek_buckets AS timestamptz[]), CAST(:seek_starts AS timestamptz[]), CAST(:seek_ends AS
    timestamptz[])) AS _seek(_bucket, _start, _end) JOIN LATERAL
(SELECT "_seek"."_bucket" AS "bucket", CAST(count(*) AS bigint) AS "n"
FROM "public"."messages"
WHERE "messages"."sent_at" >= "_seek"."_start" AND "messages"."sent_at" < "_seek"."_end" HAVING count(*) > 0 LIMIT ALL
    OFFSET 0) AS _grouped ON true) AS _typed), _outcome AS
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
(SELECT transformd.letter_frequencies_21f2c56bf3902b21.bucket AS bucket,
    transformd.letter_frequencies_21f2c56bf3902b21.id AS id, transformd.letter_frequencies_21f2c56bf3902b21.n AS n,
    transformd.letter_frequencies_21f2c56bf3902b21.stale AS stale, transformd.letter_frequencies_21f2c56bf3902b21.ctid
    AS ctid
FROM transformd.letter_frequencies_21f2c56bf3902b21
WHERE transformd.letter_frequencies_21f2c56bf3902b21.bucket = "_wanted"."bucket" AND
    transformd.letter_frequencies_21f2c56bf3902b21.id = "_wanted"."id" LIMIT ALL OFFSET 0) AS _found ON true) AS _parts
GROUP BY 1, 2), _added AS (INSERT INTO transformd.letter_frequencies_21f2c56bf3902b21 (bucket, id, n, stale)
SELECT "bucket", "id", "n", "stale"
FROM _outcome
WHERE "_row" IS NULL AND "n" != 0), _updated AS (UPDATE transformd.letter_frequencies_21f2c56bf3902b21 SET
    n=_outcome."n", stale=_outcome."stale"
FROM _outcome
WHERE transformd.letter_frequencies_21f2c56bf3902b21.ctid = _outcome."_row")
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

-- letter_frequencies_f0c2df776e479873: create
--   k0: round 86400000000us fixed UTC 0("sent_at") or none
--   n: count()
--   s_d3265dfd22d577b7: fingerprint([{"init_script": "343dc58ddeb3e06f", "map_script": "055e3a22a65a185e", "reduce_script": "127bfbbb2e944ac3"}, {}, ["\"message\" text"]])
--   s_0eba02664554e1c9: merges([{"init_script": "343dc58ddeb3e06f", "map_script": "055e3a22a65a185e", "reduce_script": "127bfbbb2e944ac3"}, {}, ["\"message\" text"]])
--   s_79f40b5b26566ded: combined([{"init_script": "343dc58ddeb3e06f", "map_script": "055e3a22a65a185e", "reduce_script": "127bfbbb2e944ac3"}, {}, ["\"message\" text"]])
--   s_72f797abc4e2a05e: reduced([{"init_script": "343dc58ddeb3e06f", "map_script": "055e3a22a65a185e", "reduce_script": "127bfbbb2e944ac3"}, {}, ["\"message\" text"]])
CREATE TABLE "transformd"."letter_frequencies_f0c2df776e479873" ("bucket" timestamptz, "id" bytea, "n" bigint,
    "s_d3265dfd22d577b7" numeric, "s_0eba02664554e1c9" bigint, "s_79f40b5b26566ded" bytea, "s_72f797abc4e2a05e" text,
    stale boolean NOT NULL, PRIMARY KEY (bucket, id)) WITH (fillfactor = 90);
ALTER TABLE "transformd"."letter_frequencies_f0c2df776e479873" SET (toast_tuple_target = 8160),
ALTER "s_79f40b5b26566ded" SET STORAGE EXTERNAL

-- letter_frequencies_f0c2df776e479873: read listed cells
SELECT "bucket", CAST('' AS bytea) AS "id", "n", "s_d3265dfd22d577b7", "s_0eba02664554e1c9", "s_79f40b5b26566ded",
    "s_72f797abc4e2a05e", 1 AS "_sign"
FROM
(SELECT "_grouped"."bucket" AS "bucket", "_grouped"."n" AS "n", "_grouped"."s_d3265dfd22d577b7" AS "s_d3265dfd22d577b7",
    "_grouped"."s_0eba02664554e1c9" AS "s_0eba02664554e1c9", "_grouped"."s_79f40b5b26566ded" AS "s_79f40b5b26566ded",
    "_grouped"."s_72f797abc4e2a05e" AS "s_72f797abc4e2a05e"
FROM unnest(CAST(:seek_buckets AS timestamptz[]), CAST(:seek_starts AS timestamptz[]), CAST(:seek_ends AS
    timestamptz[])) AS _seek(_bucket, _start, _end) JOIN LATERAL
(SELECT "_seek"."_bucket" AS "bucket", CAST(count(*) AS bigint) AS "n",
    CAST(sum(hashtextextended(CAST(ROW("messages"."message") AS text) COLLATE "C", 0)) AS numeric) AS
    "s_d3265dfd22d577b7", CAST(max(1) AS bigint) AS "s_0eba02664554e1c9", CAST(((CAST(E'\\x63' AS bytea) ||
    int4send(length(string_agg(((convert_to(coalesce(CAST("messages"."message" AS text), ''), 'UTF8')) || (CAST(E'\\x00'
    AS bytea))), CAST(NULL AS bytea)))) || string_agg(((convert_to(coalesce(CAST("messages"."message" AS text), ''),
    'UTF8')) || (CAST(E'\\x00' AS bytea))), CAST(NULL AS bytea))) || (CAST(E'\\x63' AS bytea) ||
    int4send(length(string_agg(boolsend("messages"."message" IS NULL), CAST(NULL AS bytea)))) ||
    string_agg(boolsend("messages"."message" IS NULL), CAST(NULL AS bytea)))) AS bytea) AS "s_79f40b5b26566ded",
    CAST(NULL AS text) AS "s_72f797abc4e2a05e"
FROM "public"."messages" JOIN
(SELECT true AS "_once") AS _scripted ON true
WHERE "messages"."sent_at" >= "_seek"."_start" AND "messages"."sent_at" < "_seek"."_end"
GROUP BY date_bin('50 ms', clock_timestamp(), 'epoch') HAVING count(*) > 0 LIMIT ALL OFFSET 0) AS _grouped ON true) AS
    _typed
WHERE ("bucket", CAST('' AS bytea)) IN
(SELECT _listed._bucket, _listed._id
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id))

-- letter_frequencies_f0c2df776e479873: merge
WITH _arriving AS
(SELECT "bucket", CAST('' AS bytea) AS "id", "n", "s_d3265dfd22d577b7", "s_0eba02664554e1c9", "s_79f40b5b26566ded",
    "s_72f797abc4e2a05e", 1 AS "_sign"
FROM
(SELECT "_grouped"."bucket" AS "bucket", "_grouped"."n" AS "n", "_grouped"."s_d3265dfd22d577b7" AS "s_d3265dfd22d577b7",
    "_grouped"."s_0eba02664554e1c9" AS "s_0eba02664554e1c9", "_grouped"."s_79f40b5b26566ded" AS "s_79f40b5b26566ded",
    "_grouped"."s_72f797abc4e2a05e" AS "s_72f797abc4e2a05e"
FROM unnest(CAST(:seek_buckets AS timestamptz[]), CAST(:seek_starts AS timestamptz[]), CAST(:seek_ends AS
    timestamptz[])) AS _seek(_bucket, _start, _end) JOIN LATERAL
(SELECT "_seek"."_bucket" AS "bucket", CAST(count(*) AS bigint) AS "n",
    CAST(sum(hashtextextended(CAST(ROW("messages"."message") AS text) COLLATE "C", 0)) AS numeric) AS
    "s_d3265dfd22d577b7", CAST(max(1) AS bigint) AS "s_0eba02664554e1c9", CAST(((CAST(E'\\x63' AS bytea) ||
    int4send(length(string_agg(((convert_to(coalesce(CAST("messages"."message" AS text), ''), 'UTF8')) || (CAST(E'\\x00'
    AS bytea))), CAST(NULL AS bytea)))) || string_agg(((convert_to(coalesce(CAST("messages"."message" AS text), ''),
    'UTF8')) || (CAST(E'\\x00' AS bytea))), CAST(NULL AS bytea))) || (CAST(E'\\x63' AS bytea) ||
    int4send(length(string_agg(boolsend("messages"."message" IS NULL), CAST(NULL AS bytea)))) ||
    string_agg(boolsend("messages"."message" IS NULL), CAST(NULL AS bytea)))) AS bytea) AS "s_79f40b5b26566ded",
    CAST(NULL AS text) AS "s_72f797abc4e2a05e"
FROM "public"."messages" JOIN
(SELECT true AS "_once") AS _scripted ON true
WHERE "messages"."sent_at" >= "_seek"."_start" AND "messages"."sent_at" < "_seek"."_end"
GROUP BY date_bin('50 ms', clock_timestamp(), 'epoch') HAVING count(*) > 0 LIMIT ALL OFFSET 0) AS _grouped ON true) AS
    _typed), _outcome AS
(SELECT "bucket" AS "bucket", "id" AS "id", CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) AS "n",
    CAST(sum("s_d3265dfd22d577b7" * "_sign") AS numeric) AS "s_d3265dfd22d577b7", CAST(sum("s_0eba02664554e1c9") AS
    bigint) AS "s_0eba02664554e1c9", CAST(string_agg("s_79f40b5b26566ded", CAST(NULL AS bytea)) FILTER (WHERE "_sign" >
    0) AS bytea) AS "s_79f40b5b26566ded", CAST(NULL AS text) AS "s_72f797abc4e2a05e", CAST((CAST(coalesce(sum("n" *
    "_sign"), 0) AS bigint) < 0 OR CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) > 0 AND (count("s_d3265dfd22d577b7")
    FILTER (WHERE "_sign" < 0) > 0 OR sum("s_0eba02664554e1c9") > 64 OR count("s_79f40b5b26566ded") FILTER (WHERE
    "_sign" < 0) > 0)) IS true AS boolean) AS "stale", CAST(max("_row") AS tid) AS "_row", CAST(false AS boolean) AS
    "_lost", CAST(sum(0 * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_malformed", CAST(sum("_parts"."n" *
    "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_growth"
FROM
(SELECT "bucket", "id", "n", "s_d3265dfd22d577b7", "s_0eba02664554e1c9", "s_79f40b5b26566ded", "s_72f797abc4e2a05e",
    "_sign", false AS "_is_stored", CAST(NULL AS tid) AS "_row"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))
UNION ALL
SELECT _found.bucket AS bucket, _found.id AS id, _found.n AS n, _found.s_d3265dfd22d577b7 AS s_d3265dfd22d577b7,
    _found.s_0eba02664554e1c9 AS s_0eba02664554e1c9, _found.s_79f40b5b26566ded AS s_79f40b5b26566ded,
    _found.s_72f797abc4e2a05e AS s_72f797abc4e2a05e, 1, true AS anon_1, _found.ctid AS ctid
FROM
(SELECT DISTINCT "bucket", "id"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))) AS _wanted JOIN LATERAL
(SELECT transformd.letter_frequencies_f0c2df776e479873.bucket AS bucket,
    transformd.letter_frequencies_f0c2df776e479873.id AS id, transformd.letter_frequencies_f0c2df776e479873.n AS n,
    transformd.letter_frequencies_f0c2df776e479873.s_d3265dfd22d577b7 AS s_d3265dfd22d577b7,
    transformd.letter_frequencies_f0c2df776e479873.s_0eba02664554e1c9 AS s_0eba02664554e1c9,
    transformd.letter_frequencies_f0c2df776e479873.s_79f40b5b26566ded AS s_79f40b5b26566ded,
    transformd.letter_frequencies_f0c2df776e479873.s_72f797abc4e2a05e AS s_72f797abc4e2a05e,
    transformd.letter_frequencies_f0c2df776e479873.stale AS stale, transformd.letter_frequencies_f0c2df776e479873.ctid
    AS ctid
FROM transformd.letter_frequencies_f0c2df776e479873
WHERE transformd.letter_frequencies_f0c2df776e479873.bucket = "_wanted"."bucket" AND
    transformd.letter_frequencies_f0c2df776e479873.id = "_wanted"."id" LIMIT ALL OFFSET 0) AS _found ON true) AS _parts
GROUP BY 1, 2), _added AS (INSERT INTO transformd.letter_frequencies_f0c2df776e479873 (bucket, id, n,
    s_d3265dfd22d577b7, s_0eba02664554e1c9, s_79f40b5b26566ded, s_72f797abc4e2a05e, stale)
SELECT "bucket", "id", "n", "s_d3265dfd22d577b7", "s_0eba02664554e1c9", "s_79f40b5b26566ded", "s_72f797abc4e2a05e",
    "stale"
FROM _outcome
WHERE "_row" IS NULL AND "n" != 0), _updated AS (UPDATE transformd.letter_frequencies_f0c2df776e479873 SET
    n=_outcome."n", s_d3265dfd22d577b7=_outcome."s_d3265dfd22d577b7", s_0eba02664554e1c9=_outcome."s_0eba02664554e1c9",
    s_79f40b5b26566ded=_outcome."s_79f40b5b26566ded", s_72f797abc4e2a05e=_outcome."s_72f797abc4e2a05e",
    stale=_outcome."stale"
FROM _outcome
WHERE transformd.letter_frequencies_f0c2df776e479873.ctid = _outcome."_row" AND _outcome."n" != 0), _removed AS (DELETE
FROM transformd.letter_frequencies_f0c2df776e479873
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

-- letter_frequencies: publish
WITH _rows AS
(SELECT CAST(nullif("bucket", CAST('-infinity' AS timestamptz)) AS timestamptz) AS c0, CAST("n" AS bigint) AS c1,
    CAST(CAST("s_72f797abc4e2a05e" AS jsonb) AS jsonb) AS c2, ("n" > 0) IS true AS "_keep", "bucket", "id", "n",
    "_cells0"."ctid" AS "_row"
FROM
(SELECT _found.bucket AS bucket, _found.id AS id, _found.n AS n, _found.stale AS stale, _found.ctid AS ctid
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id) JOIN LATERAL
(SELECT transformd.letter_frequencies_21f2c56bf3902b21.bucket AS bucket,
    transformd.letter_frequencies_21f2c56bf3902b21.id AS id, transformd.letter_frequencies_21f2c56bf3902b21.n AS n,
    transformd.letter_frequencies_21f2c56bf3902b21.stale AS stale, transformd.letter_frequencies_21f2c56bf3902b21.ctid
    AS ctid
FROM transformd.letter_frequencies_21f2c56bf3902b21
WHERE transformd.letter_frequencies_21f2c56bf3902b21.bucket = _listed._bucket AND
    transformd.letter_frequencies_21f2c56bf3902b21.id = _listed._id LIMIT ALL OFFSET 0) AS _found ON true) AS _cells0
    LEFT OUTER JOIN LATERAL
(SELECT "s_d3265dfd22d577b7", "s_0eba02664554e1c9", "s_79f40b5b26566ded", "s_72f797abc4e2a05e"
FROM
(SELECT "bucket", "id", "n", "s_d3265dfd22d577b7", "s_0eba02664554e1c9", "s_79f40b5b26566ded", "s_72f797abc4e2a05e"
FROM transformd.letter_frequencies_f0c2df776e479873
WHERE "letter_frequencies_f0c2df776e479873"."bucket" = "_cells0"."bucket" AND "letter_frequencies_f0c2df776e479873"."id"
    = "_cells0"."id" LIMIT ALL OFFSET 0) AS _cell) AS _f0c2df776e479873 ON true), _written AS (INSERT INTO
    "public"."letter_frequencies" AS _dest ("day", "doc_count", "letters")
SELECT "c0", "c1", "c2"
FROM _rows
WHERE "_keep"
ON CONFLICT ("day") DO UPDATE SET "doc_count" = "excluded"."doc_count", "letters" = "excluded"."letters"
WHERE "excluded"."doc_count" IS DISTINCT
FROM "_dest"."doc_count" OR "excluded"."letters" IS DISTINCT
FROM "_dest"."letters" RETURNING 1)
SELECT
(SELECT count(*) AS count_1
FROM _written) AS anon_1,
(SELECT count(*) AS count_2
FROM _rows
WHERE NOT "_keep") AS anon_2

