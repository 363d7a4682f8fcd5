-- metered_bill_b9b5b84520e5d141: create
--   k0: local month("made_at", zone("\"public\".\"customers\"(customer_id = id).zone")) or none
--   k1: "customer_id" or none
--   k2: round 1M+0 fixed UTC 0(long periods("made_at", zone("\"public\".\"customers\"(customer_id = id).zone"))) or none
--   n: count()
--   s_50f3194362cd9a76: count()
--   s_746a4d1cf76d46f0: count(sql "quantity * price.amount")
--   s_f47098098a14f3f3: sum(sql "quantity * price.amount")
--   s_4c5689e8453cacd5: count("\"public\".\"prices\"(meter = meter, made_at >= valid_from).amount")
CREATE TABLE "transformd"."metered_bill_b9b5b84520e5d141" ("bucket" timestamptz, "id" bytea, "k0" timestamptz, "k1"
    bigint, "n" bigint, "s_50f3194362cd9a76" bigint, "s_746a4d1cf76d46f0" bigint, "s_f47098098a14f3f3" numeric,
    "s_4c5689e8453cacd5" bigint, stale boolean NOT NULL, PRIMARY KEY (bucket, id)) WITH (fillfactor = 90); CREATE INDEX
    ON "transformd"."metered_bill_b9b5b84520e5d141" (bucket)
WHERE "s_50f3194362cd9a76" > 0

-- metered_bill_b9b5b84520e5d141: read listed cells
SELECT "bucket", record_send(ROW(CAST("k0" AS timestamptz), CAST("k1" AS bigint))) AS "id", "k0", "k1", "n",
    "s_50f3194362cd9a76", "s_746a4d1cf76d46f0", "s_f47098098a14f3f3", "s_4c5689e8453cacd5", 1 AS "_sign"
FROM
(SELECT CAST("_grouped"."k0" AS timestamptz) AS "k0", CAST("_grouped"."k1" AS bigint) AS "k1", "_grouped"."bucket" AS
    "bucket", "_grouped"."n" AS "n", "_grouped"."s_50f3194362cd9a76" AS "s_50f3194362cd9a76",
    "_grouped"."s_746a4d1cf76d46f0" AS "s_746a4d1cf76d46f0", "_grouped"."s_f47098098a14f3f3" AS "s_f47098098a14f3f3",
    "_grouped"."s_4c5689e8453cacd5" AS "s_4c5689e8453cacd5"
FROM unnest(CAST(:seek_buckets AS timestamptz[]), CAST(:seek_starts AS timestamptz[]), CAST(:seek_ends AS
    timestamptz[])) AS _seek(_bucket, _start, _end) JOIN LATERAL
(SELECT date_trunc('month', CASE WHEN ("calls"."made_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND
    "calls"."made_at" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "calls"."made_at" END, CASE WHEN
    ((CAST('{... 9eb5e2c8474a26b8}' AS jsonb)) ? (lower("customer"."zone" COLLATE "C"))) THEN lower("customer"."zone"
    COLLATE "C") ELSE 'utc' END) AS "k0", "calls"."customer_id" AS "k1", "_seek"."_bucket" AS "bucket", CAST(count(*) AS
    bigint) AS "n", CAST(count(*) FILTER (WHERE NOT ((CAST('{... 9eb5e2c8474a26b8}' AS jsonb)) ?
    (lower("customer"."zone" COLLATE "C")))) AS bigint) AS "s_50f3194362cd9a76", CAST(count((quantity * price.amount ))
    AS bigint) AS "s_746a4d1cf76d46f0", CAST(sum((quantity * price.amount )) AS numeric) AS "s_f47098098a14f3f3",
    CAST(count("price"."amount") AS bigint) AS "s_4c5689e8453cacd5"
FROM "public"."calls" LEFT OUTER JOIN "public"."customers" AS "customer" ON "calls"."customer_id" = "customer"."id" LEFT
    OUTER JOIN LATERAL
(SELECT "price"."amount", "price"."meter", "price"."valid_from"
FROM "public"."prices" AS "price"
WHERE "calls"."meter" = "price"."meter" AND "price"."valid_from" <= "calls"."made_at" ORDER BY "price"."valid_from" DESC
    LIMIT 1) AS "price" ON true
WHERE (NOT ("calls"."made_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "calls"."made_at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) OR "calls"."made_at" < CAST(:frontier AS timestamptz)) AND
    "calls"."made_at" >= "_seek"."_start" - CAST('16:00:00.000000' AS interval) AND ("calls"."made_at" >=
    timezone(CAST('0:00:00.000000' AS interval), date_trunc('month', timezone(CAST('0:00:00.000000' AS interval),
    "_seek"."_start" - CAST('0:00:00.000001' AS interval)))) + CAST('760:00:00.000000' AS interval) OR
    timezone(CAST('0:00:00.000000' AS interval), date_trunc('month', timezone(CAST('0:00:00.000000' AS interval),
    timestamptz_smaller(timestamptz_larger(date_trunc('month', CASE WHEN ("calls"."made_at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "calls"."made_at" < CAST('290000-01-01T00:00:00Z' AS
    timestamptz)) THEN "calls"."made_at" END, CASE WHEN ((CAST('{... 9eb5e2c8474a26b8}' AS jsonb)) ?
    (lower("customer"."zone" COLLATE "C"))) THEN lower("customer"."zone" COLLATE "C") ELSE 'utc' END) +
    CAST('24:00:00.000000' AS interval), CAST('4713-01-01T00:00:00Z BC' AS timestamptz)),
    CAST('289999-12-31T23:59:59.999999Z' AS timestamptz))))) >= "_seek"."_start") AND "calls"."made_at" <
    timezone(CAST('0:00:00.000000' AS interval), date_trunc('month', timezone(CAST('0:00:00.000000' AS interval),
    "_seek"."_end" - CAST('0:00:00.000001' AS interval)))) + CAST('760:00:00.000000' AS interval) AND ("calls"."made_at"
    < "_seek"."_end" - CAST('16:00:00.000000' AS interval) OR timezone(CAST('0:00:00.000000' AS interval),
    date_trunc('month', timezone(CAST('0:00:00.000000' AS interval),
    timestamptz_smaller(timestamptz_larger(date_trunc('month', CASE WHEN ("calls"."made_at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "calls"."made_at" < CAST('290000-01-01T00:00:00Z' AS
    timestamptz)) THEN "calls"."made_at" END, CASE WHEN ((CAST('{... 9eb5e2c8474a26b8}' AS jsonb)) ?
    (lower("customer"."zone" COLLATE "C"))) THEN lower("customer"."zone" COLLATE "C") ELSE 'utc' END) +
    CAST('24:00:00.000000' AS interval), CAST('4713-01-01T00:00:00Z BC' AS timestamptz)),
    CAST('289999-12-31T23:59:59.999999Z' AS timestamptz))))) < "_seek"."_end") AND ((date_trunc('month', CASE WHEN
    ("calls"."made_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "calls"."made_at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "calls"."made_at" END, CASE WHEN ((CAST('{... 9eb5e2c8474a26b8}'
    AS jsonb)) ? (lower("customer"."zone" COLLATE "C"))) THEN lower("customer"."zone" COLLATE "C") ELSE 'utc' END)) =
    ANY(CAST(:k0_values AS timestamptz[])) OR CAST(:k0_null AS boolean) AND date_trunc('month', CASE WHEN
    ("calls"."made_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "calls"."made_at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "calls"."made_at" END, CASE WHEN ((CAST('{... 9eb5e2c8474a26b8}'
    AS jsonb)) ? (lower("customer"."zone" COLLATE "C"))) THEN lower("customer"."zone" COLLATE "C") ELSE 'utc' END) IS
    NULL) AND (("calls"."customer_id") = ANY(CAST(:k1_values AS bigint[])) OR CAST(:k1_null AS boolean) AND
    "calls"."customer_id" IS NULL)
GROUP BY 1, 2 LIMIT ALL OFFSET 0) AS _grouped ON true) AS _typed
WHERE ("bucket", record_send(ROW(CAST("k0" AS timestamptz), CAST("k1" AS bigint)))) IN
(SELECT _listed._bucket, _listed._id
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id))

-- metered_bill_b9b5b84520e5d141: merge
WITH _arriving AS
(SELECT "bucket", record_send(ROW(CAST("k0" AS timestamptz), CAST("k1" AS bigint))) AS "id", "k0", "k1", "n",
    "s_50f3194362cd9a76", "s_746a4d1cf76d46f0", "s_f47098098a14f3f3", "s_4c5689e8453cacd5", "_sign"
FROM
(SELECT CAST("_grouped"."k0" AS timestamptz) AS "k0", CAST("_grouped"."k1" AS bigint) AS "k1",
    coalesce("_grouped"."bucket", CAST('-infinity' AS timestamptz)) AS "bucket", "_grouped"."_sign" AS "_sign",
    "_grouped"."n" AS "n", "_grouped"."s_50f3194362cd9a76" AS "s_50f3194362cd9a76", "_grouped"."s_746a4d1cf76d46f0" AS
    "s_746a4d1cf76d46f0", "_grouped"."s_f47098098a14f3f3" AS "s_f47098098a14f3f3", "_grouped"."s_4c5689e8453cacd5" AS
    "s_4c5689e8453cacd5"
FROM
(SELECT date_trunc('month', CASE WHEN ("calls"."made_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND
    "calls"."made_at" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "calls"."made_at" END, CASE WHEN
    ((CAST('{... 9eb5e2c8474a26b8}' AS jsonb)) ? (lower("customer"."zone" COLLATE "C"))) THEN lower("customer"."zone"
    COLLATE "C") ELSE 'utc' END) AS "k0", "calls"."customer_id" AS "k1", "_origin" AS "bucket", "_sign" AS "_sign",
    CAST(count(*) AS bigint) AS "n", CAST(count(*) FILTER (WHERE NOT ((CAST('{... 9eb5e2c8474a26b8}' AS jsonb)) ?
    (lower("customer"."zone" COLLATE "C")))) AS bigint) AS "s_50f3194362cd9a76", CAST(count((quantity * price.amount ))
    AS bigint) AS "s_746a4d1cf76d46f0", CAST(sum((quantity * price.amount )) AS numeric) AS "s_f47098098a14f3f3",
    CAST(count("price"."amount") AS bigint) AS "s_4c5689e8453cacd5"
FROM (WITH _changed0 AS
(SELECT CAST("_0" AS bigint) AS "_k0", max("_logged_at") AS "_logged_at", array_agg("_0") FILTER (WHERE "_net" < 0) AS
    "_0", array_agg("_1") FILTER (WHERE "_net" < 0) AS "_1"
FROM
(SELECT CAST("customer"."id" AS text) AS "_0", CAST("customer"."zone" AS text) AS "_1", sum("_sign") AS "_net",
    max("_logged_at") AS "_logged_at"
FROM
(SELECT CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[1] AS bigint) AS "id", CAST((CASE WHEN ("_sign" > 0)
    THEN "new" ELSE "old" END)[2] AS text) AS "zone", "_sign" AS "_sign", "xid" AS "_xid", "logged_at" AS "_logged_at",
    "capture_0_log"."ctid" AS "_entry", "new" IS NOT NULL AS "_kept", "member" AS "_logged_in"
FROM "transformd"."capture_0_log" JOIN unnest(CAST('{-1,1}' AS int[])) AS _images(_sign) ON true
WHERE CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END IS NOT NULL AND "buckets" IS NULL AND (xid >=
    pg_snapshot_xmax(CAST(:snapshot AS pg_snapshot)) OR xid = ANY(ARRAY(SELECT pg_snapshot_xip(CAST(:snapshot AS
    pg_snapshot))))) AND ('reader' = ANY(string_to_array(coalesce(old[0], new[0]), ','))) IS NOT FALSE AND CASE WHEN
    buckets IS NULL THEN old IS NULL OR new IS NULL OR old[1] IS DISTINCT
FROM new[1] OR old[2] IS DISTINCT
FROM new[2] ELSE coalesce(rows_kept, -1) < 0 OR rows_kept & 6 <> 0 END LIMIT ALL OFFSET 0) AS "customer"
GROUP BY CAST("customer"."id" AS text), CAST("customer"."zone" AS text), CAST("customer"."id" AS text) COLLATE "C",
    CAST("customer"."zone" AS text) COLLATE "C") AS _netted
GROUP BY CAST("_0" AS bigint) HAVING bool_or("_net" != 0)), _changed1 AS
(SELECT CAST("_6" AS text) AS "_k0", max("_logged_at") AS "_logged_at", array_agg("_5") FILTER (WHERE "_net" < 0) AS
    "_5", array_agg("_6") FILTER (WHERE "_net" < 0) AS "_6", array_agg("_7") FILTER (WHERE "_net" < 0) AS "_7",
    array_agg(CAST("_7" AS timestamp with time zone)) FILTER (WHERE "_net" > 0) AS "_added", (array_agg(CAST("_7" AS
    timestamp with time zone) ORDER BY CAST("_7" AS timestamp with time zone) ASC) FILTER (WHERE "_net" != 0))[1] AS
    "_earliest", (array_agg(CAST("_7" AS timestamp with time zone) ORDER BY CAST("_7" AS timestamp with time zone) DESC
    NULLS LAST) FILTER (WHERE "_net" != 0))[1] AS "_latest"
FROM
(SELECT CAST("price"."amount" AS text) AS "_5", CAST("price"."meter" AS text) AS "_6", CAST("price"."valid_from" AS
    text) AS "_7", sum("_sign") AS "_net", max("_logged_at") AS "_logged_at"
FROM
(SELECT CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[1] AS numeric) AS "amount", CAST((CASE WHEN ("_sign" >
    0) THEN "new" ELSE "old" END)[2] AS text) AS "meter", CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[3] AS
    timestamp with time zone) AS "valid_from", "_sign" AS "_sign", "xid" AS "_xid", "logged_at" AS "_logged_at",
    "capture_0_log"."ctid" AS "_entry", "new" IS NOT NULL AS "_kept", "member" AS "_logged_in"
FROM "transformd"."capture_0_log" JOIN unnest(CAST('{-1,1}' AS int[])) AS _images(_sign) ON true
WHERE CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END IS NOT NULL AND "buckets" IS NULL AND (xid >=
    pg_snapshot_xmax(CAST(:snapshot AS pg_snapshot)) OR xid = ANY(ARRAY(SELECT pg_snapshot_xip(CAST(:snapshot AS
    pg_snapshot))))) AND ('reader' = ANY(string_to_array(coalesce(old[0], new[0]), ','))) IS NOT FALSE AND CASE WHEN
    buckets IS NULL THEN old IS NULL OR new IS NULL OR old[1] IS DISTINCT
FROM new[1] OR old[2] IS DISTINCT
FROM new[2] OR old[3] IS DISTINCT
FROM new[3] ELSE coalesce(rows_kept, -1) < 0 OR rows_kept & 14 <> 0 END LIMIT ALL OFFSET 0) AS "price"
GROUP BY CAST("price"."amount" AS text), CAST("price"."meter" AS text), CAST("price"."valid_from" AS text),
    CAST("price"."amount" AS text) COLLATE "C", CAST("price"."meter" AS text) COLLATE "C", CAST("price"."valid_from" AS
    text) COLLATE "C") AS _netted
GROUP BY CAST("_6" AS text) HAVING bool_or("_net" != 0))
SELECT "_row"."_2" AS "_2", "_row"."_3" AS "_3", "_row"."_4" AS "_4", "_row"."_8" AS "_8", "_row"."_entry" AS "_entry",
    "_row"."_sign" AS "_sign", "_row"."_was" AS "_was", "_row"."_0" AS "_0", "_row"."_1" AS "_1",
    coalesce("_row"."_logged_at", "_changed1"."_logged_at") AS "_logged_at", _found."_5" AS "_5", _found."_6" AS "_6",
    _found."_7" AS "_7"
FROM
(SELECT "_row"."_2" AS "_2", "_row"."_3" AS "_3", "_row"."_4" AS "_4", "_row"."_8" AS "_8", "_row"."_entry" AS "_entry",
    "_row"."_sign" AS "_sign", "_row"."_was" AS "_was", coalesce("_row"."_logged_at", "_changed0"."_logged_at") AS
    "_logged_at", _found."_0" AS "_0", _found."_1" AS "_1"
FROM
(SELECT _own."_2" AS "_2", _own."_3" AS "_3", _own."_4" AS "_4", _own."_8" AS "_8", _own._entry AS _entry, _own."_sign"
    AS "_sign", _own."_was" AS "_was", _own."_logged_at" AS "_logged_at"
FROM
(SELECT _numbered."_2" AS "_2", _numbered."_3" AS "_3", _numbered."_4" AS "_4", _numbered."_8" AS "_8", _numbered._entry
    AS _entry, "_sign", "_sign" < 0 AS "_was", CAST(NULL AS timestamptz) AS "_logged_at"
FROM
(SELECT _reached."_2" AS "_2", _reached."_3" AS "_3", _reached."_4" AS "_4", _reached."_8" AS "_8", row_number() OVER ()
    AS _entry
FROM
(SELECT "calls"."customer_id" AS "_2", "calls"."made_at" AS "_3", "calls"."meter" AS "_4", "calls"."quantity" AS "_8"
FROM "public"."calls"
WHERE (EXISTS
(SELECT *
FROM _changed0)) AND ((("calls"."customer_id") IN
(SELECT "_k0"
FROM _changed0)) IS TRUE)
UNION ALL
SELECT "calls"."customer_id" AS "_2", "calls"."made_at" AS "_3", "calls"."meter" AS "_4", "calls"."quantity" AS "_8"
FROM "public"."calls" LEFT OUTER JOIN "public"."customers" AS "customer" ON "calls"."customer_id" = "customer"."id"
WHERE "calls"."made_at" >=
(SELECT "_earliest"
FROM _changed1 ORDER BY 1 LIMIT 1) AND "calls"."made_at" <= coalesce((SELECT
(SELECT "price"."valid_from"
FROM "public"."prices" AS "price"
WHERE "price"."valid_from" > "_changed1"."_latest" AND "price"."meter" = "_changed1"."_k0" ORDER BY 1 LIMIT 1) AS anon_1
FROM _changed1 ORDER BY 1 DESC NULLS FIRST LIMIT 1), 'infinity') AND ((("calls"."customer_id") IN
(SELECT "_k0"
FROM _changed0)) IS TRUE) IS NOT true AND (EXISTS
(SELECT *
FROM _changed1)) AND ((("calls"."meter") IN
(SELECT "_k0"
FROM _changed1)) IS TRUE)) AS _reached) AS _numbered JOIN unnest(CAST('{-1,1}' AS int[])) AS _signs(_sign) ON true
UNION ALL
SELECT "calls"."customer_id" AS "_2", "calls"."made_at" AS "_3", "calls"."meter" AS "_4", "calls"."quantity" AS "_8",
    NULL AS anon_2, "_sign", true AS anon_3, "_logged_at"
FROM
(SELECT CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[1] AS bigint) AS "customer_id", CAST((CASE WHEN
    ("_sign" > 0) THEN "new" ELSE "old" END)[2] AS timestamp with time zone) AS "made_at", CAST((CASE WHEN ("_sign" > 0)
    THEN "new" ELSE "old" END)[3] AS text) AS "meter", CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[4] AS
    numeric) AS "quantity", "_sign" AS "_sign", "xid" AS "_xid", "logged_at" AS "_logged_at", "capture_0_log"."ctid" AS
    "_entry", "new" IS NOT NULL AS "_kept", "member" AS "_logged_in"
FROM "transformd"."capture_0_log" JOIN unnest(CAST('{-1,1}' AS int[])) AS _images(_sign) ON true
WHERE CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END IS NOT NULL AND "buckets" IS NULL AND (xid >=
    pg_snapshot_xmax(CAST(:snapshot AS pg_snapshot)) OR xid = ANY(ARRAY(SELECT pg_snapshot_xip(CAST(:snapshot AS
    pg_snapshot))))) AND ('reader' = ANY(string_to_array(coalesce(old[0], new[0]), ','))) IS NOT FALSE AND CASE WHEN
    buckets IS NULL THEN old IS NULL OR new IS NULL OR old[1] IS DISTINCT
FROM new[1] OR old[2] IS DISTINCT
FROM new[2] OR old[3] IS DISTINCT
FROM new[3] OR old[4] IS DISTINCT
FROM new[4] ELSE coalesce(rows_kept, -1) < 0 OR rows_kept & 30 <> 0 END LIMIT ALL OFFSET 0) AS "calls") AS _own) AS _row
    FULL OUTER JOIN _changed0 ON "_row"."_2" = "_changed0"."_k0" LEFT OUTER JOIN LATERAL
(SELECT "customer"."id" AS "_0", "customer"."zone" AS "_1"
FROM "public"."customers" AS "customer"
WHERE "_row"."_2" = "customer"."id" AND ("_row"."_was" AND "_changed0"."_logged_at" IS NOT NULL) IS NOT true
UNION ALL
SELECT CAST("_former"."_0" AS bigint) AS "_0", CAST("_former"."_1" AS text) AS "_1"
FROM unnest("_changed0"."_0", "_changed0"."_1") AS _former(_0, _1)
WHERE "_row"."_was" AND "_changed0"."_logged_at" IS NOT NULL LIMIT 1) AS _found ON true
WHERE coalesce("_row"."_sign", 0) != 0) AS _row FULL OUTER JOIN _changed1 ON "_row"."_4" = "_changed1"."_k0" LEFT OUTER
    JOIN LATERAL ((SELECT "price"."amount" AS "_5", "price"."meter" AS "_6", "price"."valid_from" AS "_7"
FROM "public"."prices" AS "price"
WHERE "_row"."_4" = "price"."meter" AND ("_row"."_was" AND "price"."valid_from" = ANY("_changed1"."_added")) IS NOT true
    AND "price"."valid_from" <= "_row"."_3" ORDER BY "price"."valid_from" DESC LIMIT 1)
UNION ALL
(SELECT CAST("_former"."_5" AS numeric) AS "_5", CAST("_former"."_6" AS text) AS "_6", CAST("_former"."_7" AS timestamp
    with time zone) AS "_7"
FROM unnest("_changed1"."_5", "_changed1"."_6", "_changed1"."_7") AS _former(_5, _6, _7)
WHERE "_row"."_was" AND "_changed1"."_logged_at" IS NOT NULL AND CAST("_former"."_7" AS timestamp with time zone) <=
    "_row"."_3" ORDER BY CAST("_former"."_7" AS timestamp with time zone) DESC LIMIT 1) ORDER BY "_7" DESC LIMIT 1) AS
    _found ON true
WHERE coalesce("_row"."_sign", 0) != 0 LIMIT ALL OFFSET 0) AS _signed JOIN LATERAL
(SELECT "_signed"."_3" AS "made_at", "_signed"."_2" AS "customer_id", "_signed"."_4" AS "meter", "_signed"."_8" AS
    "quantity") AS "calls" ON true JOIN LATERAL
(SELECT "_signed"."_0" AS "id", "_signed"."_1" AS "zone") AS "customer" ON true JOIN LATERAL
(SELECT "_signed"."_6" AS "meter", "_signed"."_7" AS "valid_from", "_signed"."_5" AS "amount") AS "price" ON true JOIN
    LATERAL
(SELECT coalesce(timezone(CAST('0:00:00.000000' AS interval), date_trunc('month', timezone(CAST('0:00:00.000000' AS
    interval), timestamptz_smaller(timestamptz_larger(date_trunc('month', CASE WHEN ("calls"."made_at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "calls"."made_at" < CAST('290000-01-01T00:00:00Z' AS
    timestamptz)) THEN "calls"."made_at" END, CASE WHEN ((CAST('{... 9eb5e2c8474a26b8}' AS jsonb)) ?
    (lower("customer"."zone" COLLATE "C"))) THEN lower("customer"."zone" COLLATE "C") ELSE 'utc' END) +
    CAST('24:00:00.000000' AS interval), CAST('4713-01-01T00:00:00Z BC' AS timestamptz)),
    CAST('289999-12-31T23:59:59.999999Z' AS timestamptz))))), CAST('-infinity' AS timestamptz)) AS "_origin" LIMIT ALL
    OFFSET 0) AS _located ON true
WHERE (NOT ("calls"."made_at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "calls"."made_at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) OR "calls"."made_at" < CAST(:frontier AS timestamptz)) AND ("_origin"
    > CAST('-infinity' AS timestamptz) AND "_logged_at" - CASE WHEN (CAST(:formerly_aged AS timestamptz) > "_origin")
    THEN CAST(:former_age AS interval) ELSE (CAST(:ages AS interval[]))[width_bucket("_logged_at", CAST(:ages_from AS
    timestamptz[]))] END > "_origin") IS NOT true
GROUP BY 1, 2, 3, 4 LIMIT ALL OFFSET 0) AS _grouped) AS _typed), _outcome AS
(SELECT "bucket" AS "bucket", "id" AS "id", "k0" AS "k0", "k1" AS "k1", CAST(coalesce(sum("n" * "_sign"), 0) AS bigint)
    AS "n", CAST(coalesce(sum("s_50f3194362cd9a76" * "_sign"), 0) AS bigint) AS "s_50f3194362cd9a76",
    CAST(coalesce(sum("s_746a4d1cf76d46f0" * "_sign"), 0) AS bigint) AS "s_746a4d1cf76d46f0", CAST(CASE WHEN
    (sum("s_746a4d1cf76d46f0" * "_sign") > 0) THEN sum("s_f47098098a14f3f3" * "_sign") END AS numeric) AS
    "s_f47098098a14f3f3", CAST(coalesce(sum("s_4c5689e8453cacd5" * "_sign"), 0) AS bigint) AS "s_4c5689e8453cacd5",
    CAST((CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) < 0 OR CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) > 0 AND
    max(abs("s_f47098098a14f3f3")) FILTER (WHERE "_sign" < 0) >= 'Infinity') IS true AS boolean) AS "stale",
    CAST(max("_row") AS tid) AS "_row", CAST(false AS boolean) AS "_lost", CAST(sum((0 +
    coalesce("_parts"."s_50f3194362cd9a76", 0)) * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_malformed",
    CAST(sum("_parts"."n" * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_growth"
FROM
(SELECT "bucket", "id", "k0", "k1", "n", "s_50f3194362cd9a76", "s_746a4d1cf76d46f0", "s_f47098098a14f3f3",
    "s_4c5689e8453cacd5", "_sign", false AS "_is_stored", CAST(NULL AS tid) AS "_row"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))
UNION ALL
SELECT _found.bucket AS bucket, _found.id AS id, _found.k0 AS k0, _found.k1 AS k1, _found.n AS n,
    _found.s_50f3194362cd9a76 AS s_50f3194362cd9a76, _found.s_746a4d1cf76d46f0 AS s_746a4d1cf76d46f0,
    _found.s_f47098098a14f3f3 AS s_f47098098a14f3f3, _found.s_4c5689e8453cacd5 AS s_4c5689e8453cacd5, 1, true AS anon_3,
    _found.ctid AS ctid
FROM
(SELECT DISTINCT "bucket", "id"
FROM _arriving
WHERE (("bucket") <@ (CAST(:open AS tstzmultirange)))) AS _wanted JOIN LATERAL
(SELECT transformd.metered_bill_b9b5b84520e5d141.bucket AS bucket, transformd.metered_bill_b9b5b84520e5d141.id AS id,
    transformd.metered_bill_b9b5b84520e5d141.k0 AS k0, transformd.metered_bill_b9b5b84520e5d141.k1 AS k1,
    transformd.metered_bill_b9b5b84520e5d141.n AS n, transformd.metered_bill_b9b5b84520e5d141.s_50f3194362cd9a76 AS
    s_50f3194362cd9a76, transformd.metered_bill_b9b5b84520e5d141.s_746a4d1cf76d46f0 AS s_746a4d1cf76d46f0,
    transformd.metered_bill_b9b5b84520e5d141.s_f47098098a14f3f3 AS s_f47098098a14f3f3,
    transformd.metered_bill_b9b5b84520e5d141.s_4c5689e8453cacd5 AS s_4c5689e8453cacd5,
    transformd.metered_bill_b9b5b84520e5d141.stale AS stale, transformd.metered_bill_b9b5b84520e5d141.ctid AS ctid
FROM transformd.metered_bill_b9b5b84520e5d141
WHERE transformd.metered_bill_b9b5b84520e5d141.bucket = "_wanted"."bucket" AND
    transformd.metered_bill_b9b5b84520e5d141.id = "_wanted"."id" LIMIT ALL OFFSET 0) AS _found ON true) AS _parts
GROUP BY 1, 2, 3, 4), _added AS (INSERT INTO transformd.metered_bill_b9b5b84520e5d141 (bucket, id, k0, k1, n,
    s_50f3194362cd9a76, s_746a4d1cf76d46f0, s_f47098098a14f3f3, s_4c5689e8453cacd5, stale)
SELECT "bucket", "id", "k0", "k1", "n", "s_50f3194362cd9a76", "s_746a4d1cf76d46f0", "s_f47098098a14f3f3",
    "s_4c5689e8453cacd5", "stale"
FROM _outcome
WHERE "_row" IS NULL AND "n" != 0), _updated AS (UPDATE transformd.metered_bill_b9b5b84520e5d141 SET n=_outcome."n",
    s_50f3194362cd9a76=_outcome."s_50f3194362cd9a76", s_746a4d1cf76d46f0=_outcome."s_746a4d1cf76d46f0",
    s_f47098098a14f3f3=_outcome."s_f47098098a14f3f3", s_4c5689e8453cacd5=_outcome."s_4c5689e8453cacd5",
    stale=_outcome."stale"
FROM _outcome
WHERE transformd.metered_bill_b9b5b84520e5d141.ctid = _outcome."_row")
SELECT
(SELECT CAST(coalesce(sum("n"), 0) AS bigint) AS coalesce_1
FROM _arriving) AS anon_4,
(SELECT CAST(coalesce(sum(CASE WHEN (("bucket") <@ (CAST(:sealed AS tstzmultirange))) THEN "n" END), 0) AS bigint) AS
    coalesce_2
FROM _arriving) AS anon_5,
(SELECT CAST(coalesce(sum(_outcome."_malformed"), 0) AS bigint) AS coalesce_3
FROM _outcome) AS anon_6, ARRAY(SELECT DISTINCT _outcome."bucket"
FROM _outcome
WHERE _outcome."_lost") AS anon_7, ARRAY(SELECT DISTINCT _every.bucket
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id
FROM _outcome) AS _every) AS anon_8, ARRAY(SELECT _first.bucket
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id
FROM _outcome LIMIT 20001) AS _first) AS anon_9, ARRAY(SELECT _first.id
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id
FROM _outcome LIMIT 20001) AS _first) AS anon_10, ARRAY(SELECT DISTINCT _every.bucket
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k0" AS text), CAST("k1" AS text)] AS text[])
    AS keys
FROM _outcome
WHERE _outcome."stale") AS _every) AS anon_11, ARRAY(SELECT _first.bucket
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k0" AS text), CAST("k1" AS text)] AS text[])
    AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_12, ARRAY(SELECT _first.id
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k0" AS text), CAST("k1" AS text)] AS text[])
    AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_13, ARRAY(SELECT to_json(_first.keys) AS to_json_1
FROM
(SELECT _outcome."bucket" AS bucket, _outcome."id" AS id, CAST(ARRAY[CAST("k0" AS text), CAST("k1" AS text)] AS text[])
    AS keys
FROM _outcome
WHERE _outcome."stale" LIMIT 20001) AS _first) AS anon_14, ARRAY(SELECT ROW(_outcome."bucket",
    CAST(coalesce(sum(_outcome."_growth"), 0) AS bigint)) AS anon_16
FROM _outcome
GROUP BY _outcome."bucket") AS anon_15, 0, 0, 0

-- metered_bill: publish
WITH _rows AS
(SELECT CAST("k0" AS timestamptz) AS c0, CAST("k1" AS bigint) AS c1, CAST("n" AS bigint) AS c2,
    CAST(coalesce("s_f47098098a14f3f3", 0) AS numeric) AS c3, CAST(coalesce("s_4c5689e8453cacd5", 0) AS bigint) AS c4,
    ("n" > 0) IS true AS "_keep", "bucket", "id", "n", "_cells0"."ctid" AS "_row"
FROM
(SELECT _found.bucket AS bucket, _found.id AS id, _found.k0 AS k0, _found.k1 AS k1, _found.n AS n,
    _found.s_50f3194362cd9a76 AS s_50f3194362cd9a76, _found.s_746a4d1cf76d46f0 AS s_746a4d1cf76d46f0,
    _found.s_f47098098a14f3f3 AS s_f47098098a14f3f3, _found.s_4c5689e8453cacd5 AS s_4c5689e8453cacd5, _found.stale AS
    stale, _found.ctid AS ctid
FROM unnest(CAST(:cell_buckets AS timestamptz[]), CAST(:cell_ids AS bytea[])) AS _listed(_bucket, _id) JOIN LATERAL
(SELECT transformd.metered_bill_b9b5b84520e5d141.bucket AS bucket, transformd.metered_bill_b9b5b84520e5d141.id AS id,
    transformd.metered_bill_b9b5b84520e5d141.k0 AS k0, transformd.metered_bill_b9b5b84520e5d141.k1 AS k1,
    transformd.metered_bill_b9b5b84520e5d141.n AS n, transformd.metered_bill_b9b5b84520e5d141.s_50f3194362cd9a76 AS
    s_50f3194362cd9a76, transformd.metered_bill_b9b5b84520e5d141.s_746a4d1cf76d46f0 AS s_746a4d1cf76d46f0,
    transformd.metered_bill_b9b5b84520e5d141.s_f47098098a14f3f3 AS s_f47098098a14f3f3,
    transformd.metered_bill_b9b5b84520e5d141.s_4c5689e8453cacd5 AS s_4c5689e8453cacd5,
    transformd.metered_bill_b9b5b84520e5d141.stale AS stale, transformd.metered_bill_b9b5b84520e5d141.ctid AS ctid
FROM transformd.metered_bill_b9b5b84520e5d141
WHERE transformd.metered_bill_b9b5b84520e5d141.bucket = _listed._bucket AND transformd.metered_bill_b9b5b84520e5d141.id
    = _listed._id LIMIT ALL OFFSET 0) AS _found ON true) AS _cells0), _written AS (INSERT INTO "public"."metered_bill"
    AS _dest ("month", "customer_id", "doc_count", "amount", "priced")
SELECT "c0", "c1", "c2", "c3", "c4"
FROM _rows
WHERE "_keep"
ON CONFLICT ("month", "customer_id") DO UPDATE SET "doc_count" = "excluded"."doc_count", "amount" = "excluded"."amount",
    "priced" = "excluded"."priced"
WHERE "excluded"."doc_count" IS DISTINCT
FROM "_dest"."doc_count" OR "excluded"."amount" IS DISTINCT
FROM "_dest"."amount" OR "excluded"."priced" IS DISTINCT
FROM "_dest"."priced" RETURNING 1)
SELECT
(SELECT count(*) AS count_1
FROM _written) AS anon_1,
(SELECT count(*) AS count_2
FROM _rows
WHERE NOT "_keep") AS anon_2

