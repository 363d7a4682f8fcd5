-- dates and terms
WITH _step0 AS
(SELECT "_key_c354b3d05371c0f5_k0" AS "k0", "_key_c354b3d05371c0f5_k1" AS "k1", CAST(count(*) AS bigint) AS "n",
    CAST(count("requests"."ms") AS bigint) AS "s_9312a705a0159f3a", CAST(coalesce(CAST(CASE WHEN
    abs(sum(CAST(CAST("requests"."ms" AS text) AS numeric)) FILTER (WHERE abs("requests"."ms") >= CAST('1e+290' AS
    float8)) + coalesce(CAST(CAST(sum("requests"."ms") FILTER (WHERE abs("requests"."ms") < CAST('1e+290' AS float8)) AS
    text) AS numeric), 0)) > CAST('1.7976931348623157e308' AS numeric) THEN (sum(CAST(CAST("requests"."ms" AS text) AS
    numeric)) FILTER (WHERE abs("requests"."ms") >= CAST('1e+290' AS float8)) + coalesce(CAST(CAST(sum("requests"."ms")
    FILTER (WHERE abs("requests"."ms") < CAST('1e+290' AS float8)) AS text) AS numeric), 0)) * CAST('Infinity' AS
    numeric) WHEN abs(sum(CAST(CAST("requests"."ms" AS text) AS numeric)) FILTER (WHERE abs("requests"."ms") >=
    CAST('1e+290' AS float8)) + coalesce(CAST(CAST(sum("requests"."ms") FILTER (WHERE abs("requests"."ms") <
    CAST('1e+290' AS float8)) AS text) AS numeric), 0)) < CAST('5e-324' AS numeric) THEN 0 ELSE
    sum(CAST(CAST("requests"."ms" AS text) AS numeric)) FILTER (WHERE abs("requests"."ms") >= CAST('1e+290' AS float8))
    + coalesce(CAST(CAST(sum("requests"."ms") FILTER (WHERE abs("requests"."ms") < CAST('1e+290' AS float8)) AS text) AS
    numeric), 0) END AS float8), sum("requests"."ms") FILTER (WHERE abs("requests"."ms") < CAST('1e+290' AS float8))) AS
    double precision) AS "s_023733047c21f181", CAST(NULL AS double precision) AS "s_68dcf7dd132fd820"
FROM
(SELECT "requests"."at", "requests"."endpoint", "requests"."ms", CASE WHEN (CASE WHEN ("requests"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "requests"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "requests"."at" END < CAST('4713-01-01T23:06:32Z BC' AS timestamptz)) THEN CAST('4713-01-01T00:00:00Z BC' AS
    timestamptz) ELSE date_bin((CAST('{... afe6befa122b9eb8}' AS interval[]))[width_bucket(CASE WHEN ("requests"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "requests"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "requests"."at" END, CAST('{... 0f60ed5f05e4caa4}' AS timestamptz[]))], CASE WHEN ("requests"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "requests"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "requests"."at" END, (CAST('{... b57e41e0349f760d}' AS timestamptz[]))[width_bucket(CASE WHEN ("requests"."at"
    >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "requests"."at" < CAST('290000-01-01T00:00:00Z' AS
    timestamptz)) THEN "requests"."at" END, CAST('{... 0f60ed5f05e4caa4}' AS timestamptz[]))]) END AS
    "_key_c354b3d05371c0f5_k0", "requests"."endpoint" AS "_key_c354b3d05371c0f5_k1"
FROM "public"."requests"
WHERE "requests"."at" >= CAST('2025-01-01T00:00:00Z' AS timestamptz) AND "requests"."at" < CAST('2025-03-01T00:00:00Z'
    AS timestamptz) LIMIT ALL OFFSET CAST('0' AS bigint)) AS "requests"
GROUP BY 1, 2), _step1 AS
(SELECT "k0" AS "k0", CAST(coalesce(sum("n"), 0) AS bigint) AS "n"
FROM _step0
WHERE "k0" IS NOT NULL
GROUP BY 1), _step2 AS
(SELECT "k0", "k1", "n", "s_9312a705a0159f3a", "s_023733047c21f181", "s_68dcf7dd132fd820"
FROM _step0
WHERE "k0" IS NOT NULL AND "k1" IS NOT NULL), _step3 AS
(SELECT CAST(coalesce(sum("n"), 0) AS bigint) AS "n"
FROM _step1), _step4 AS
(SELECT "_id", "_parent", "_rank", "n", "_total"
FROM
(SELECT coalesce("_keys"."n", 0) AS "n", CAST(1 AS bigint) AS "_parent", CAST(1 AS bigint) AS "_id", CAST(1 AS bigint)
    AS "_rank", CAST(1 AS bigint) AS "_total"
FROM _step3 AS _keys) AS _shown), _step5 AS
(SELECT "_id", "_parent", "_rank", "n", "_total", CAST("k0" AS timestamptz) AS "k0", CAST("k0" AS timestamptz) AS "c6"
FROM
(SELECT CAST(NULL AS timestamptz) AS "k0", CAST(0 AS bigint) AS "n", CAST(0 AS bigint) AS "_id", CAST(0 AS bigint) AS
    "_parent", CAST(0 AS bigint) AS "_rank", CAST(0 AS bigint) AS "_total"
UNION ALL
SELECT "k0", "n", "_id", "_parent", "_rank", "_total"
FROM
(SELECT *, row_number() OVER () AS _id
FROM
(SELECT *, row_number() OVER (PARTITION BY "_parent" ORDER BY "k0") AS "_rank"
FROM
(SELECT *, CAST(sum(n) OVER (PARTITION BY _parent) AS bigint) AS _total
FROM
(SELECT "_keys"."k0", coalesce("_keys"."n", 0) AS "n", CAST(1 AS bigint) AS "_parent"
FROM _step1 AS _keys) AS _all) AS _qualified) AS _ranked) AS _shown) AS _with_empty), _step6 AS
(SELECT "_id", "_parent", "_rank", "n", "_total", CAST("k0" AS timestamptz) AS "k0", CAST("k1" AS text) AS "k1",
    CAST("k1" AS text) AS "c7", CAST(CASE WHEN (abs(CAST(coalesce("s_023733047c21f181", 0) AS float8)) BETWEEN
    CAST('1e-150' AS float8) AND CAST('1e150' AS float8) AND abs(nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS
    float8), 0)) BETWEEN CAST('1e-150' AS float8) AND CAST('1e150' AS float8) OR (CAST(coalesce("s_023733047c21f181", 0)
    AS float8)) = 0 OR (nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0)) = 0) IS NOT FALSE THEN
    (CAST(coalesce("s_023733047c21f181", 0) AS float8)) / (nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0))
    ELSE CAST(CASE WHEN abs(CAST(CAST(CAST(coalesce("s_023733047c21f181", 0) AS float8) AS text) AS numeric) /
    CAST(CAST(nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0) AS text) AS numeric)) >
    CAST('1.7976931348623157e308' AS numeric) THEN (CAST(CAST(CAST(coalesce("s_023733047c21f181", 0) AS float8) AS text)
    AS numeric) / CAST(CAST(nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0) AS text) AS numeric)) *
    CAST('Infinity' AS numeric) WHEN abs(CAST(CAST(CAST(coalesce("s_023733047c21f181", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0) AS text) AS numeric)) <
    CAST('5e-324' AS numeric) THEN 0 ELSE CAST(CAST(CAST(coalesce("s_023733047c21f181", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0) AS text) AS numeric) END AS
    float8) END AS double precision) AS "c8"
FROM
(SELECT *, row_number() OVER () AS _id
FROM
(SELECT *, row_number() OVER (PARTITION BY "_parent" ORDER BY CASE WHEN (abs(CAST(coalesce("s_023733047c21f181", 0) AS
    float8)) BETWEEN CAST('1e-150' AS float8) AND CAST('1e150' AS float8) AND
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
    float8) END DESC NULLS LAST, ("k1") COLLATE "C" ASC NULLS LAST) AS "_rank"
FROM
(SELECT *, CAST(sum(n) OVER (PARTITION BY _parent) AS bigint) AS _total
FROM
(SELECT "_keys"."k0", "_keys"."k1", "s_9312a705a0159f3a", "s_023733047c21f181", "s_68dcf7dd132fd820",
    coalesce("_keys"."n", 0) AS "n", "_step5"."_id" AS "_parent"
FROM _step2 AS _keys JOIN _step5 ON "_step5"."k0" = "_keys"."k0") AS _all) AS _qualified) AS _ranked
WHERE 3 >= "_rank") AS _shown)
SELECT 0, "_id", "_parent", "_rank", "n", "_total", CAST(NULL AS timestamptz) AS "c6", CAST(NULL AS text) AS "c7",
    CAST(NULL AS double precision) AS "c8"
FROM _step4
UNION ALL
SELECT 1, "_id", "_parent", "_rank", "n", "_total", "c6", CAST(NULL AS text) AS "c7", CAST(NULL AS double precision) AS
    "c8"
FROM _step5
UNION ALL
SELECT 2, "_id", "_parent", "_rank", "n", "_total", CAST(NULL AS timestamptz) AS "c6", "c7", "c8"
FROM _step6 LIMIT 65540

-- queries and scripts
WITH _step0 AS
(SELECT CAST(count(*) AS bigint) AS "n", CAST(count((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN
    ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE
    width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))),
    CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) AS bigint) AS "s_3c9f2ee85991416d", CAST(min((CASE WHEN
    abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS
    float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint)
    AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE
    ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) AS double precision) AS
    "s_8cbd978a2a91d9f7", CAST(max((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    AS double precision) AS "s_4ee6393b65997a31", CAST(coalesce(CAST(CASE WHEN abs(sum(CAST(CAST((CASE WHEN
    abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS
    float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint)
    AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE
    ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END) AS text) AS numeric)) FILTER (WHERE
    abs((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS
    bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000
    AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL
    ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    FILTER (WHERE abs((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    < CAST('1e+290' AS float8)) AS text) AS numeric), 0)) > CAST('1.7976931348623157e308' AS numeric) THEN
    (sum(CAST(CAST((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)
    AS text) AS numeric)) FILTER (WHERE abs((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN
    ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE
    width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))),
    CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    FILTER (WHERE abs((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    < CAST('1e+290' AS float8)) AS text) AS numeric), 0)) * CAST('Infinity' AS numeric) WHEN abs(sum(CAST(CAST((CASE
    WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS
    float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint)
    AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE
    ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END) AS text) AS numeric)) FILTER (WHERE
    abs((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS
    bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000
    AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL
    ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    FILTER (WHERE abs((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    < CAST('1e+290' AS float8)) AS text) AS numeric), 0)) < CAST('5e-324' AS numeric) THEN 0 ELSE sum(CAST(CAST((CASE
    WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS
    float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint)
    AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE
    ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END) AS text) AS numeric)) FILTER (WHERE
    abs((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS
    bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000
    AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL
    ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    FILTER (WHERE abs((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    < CAST('1e+290' AS float8)) AS text) AS numeric), 0) END AS float8), sum((CASE WHEN abs(("requests"."ms")) BETWEEN
    1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE
    width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))),
    CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) FILTER (WHERE abs((CASE WHEN abs(("requests"."ms"))
    BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE
    width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))),
    CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) < CAST('1e+290' AS float8))) AS double precision) AS
    "s_588a27e202467fe6", CAST(NULL AS double precision) AS "s_487571c3a6b69619", CAST(coalesce(CAST(CAST(sum((CASE WHEN
    abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS
    float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint)
    AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE
    ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) FILTER (WHERE abs((CASE WHEN
    abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS
    float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint)
    AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE
    ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) <= CAST('1e+140' AS float8)) AS
    text) AS numeric) + sum(CAST(CAST((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms")
    / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)
    AS text) AS numeric)) FILTER (WHERE abs((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN
    ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE
    width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))),
    CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) > CAST('1e+140' AS float8)), CAST(CAST(sum((CASE WHEN
    abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS
    float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint)
    AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE
    ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) FILTER (WHERE abs((CASE WHEN
    abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS
    float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint)
    AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE
    ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) <= CAST('1e+140' AS float8)) AS
    text) AS numeric), sum(CAST(CAST((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)
    AS text) AS numeric)) FILTER (WHERE abs((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN
    ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE
    width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))),
    CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) > CAST('1e+140' AS float8))) AS numeric) AS
    "s_532a76c582d61f74", CAST(coalesce(CAST(CAST(var_pop((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150
    THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE
    width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))),
    CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) FILTER (WHERE abs((CASE WHEN abs(("requests"."ms"))
    BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE
    width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))),
    CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) <= CAST('1e+140' AS float8)) AS text) AS numeric) *
    count((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS
    bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000
    AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL
    ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) FILTER (WHERE abs((CASE WHEN
    abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS
    float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint)
    AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE
    ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) <= CAST('1e+140' AS float8)) +
    ((round(CAST(CAST(sum((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    FILTER (WHERE abs((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    <= CAST('1e+140' AS float8)) AS text) AS numeric) * CAST(CAST(sum((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150
    AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE
    width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))),
    CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) FILTER (WHERE abs((CASE WHEN abs(("requests"."ms"))
    BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE
    width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))),
    CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) <= CAST('1e+140' AS float8)) AS text) AS numeric),
    coalesce(scale(CAST(CAST(sum((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    FILTER (WHERE abs((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    <= CAST('1e+140' AS float8)) AS text) AS numeric) * CAST(CAST(sum((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150
    AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE
    width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))),
    CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) FILTER (WHERE abs((CASE WHEN abs(("requests"."ms"))
    BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE
    width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))),
    CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) <= CAST('1e+140' AS float8)) AS text) AS numeric)), 0) +
    40)) / (nullif(count((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    FILTER (WHERE abs((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    <= CAST('1e+140' AS float8)), 0))) + sum(CAST(CAST((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN
    ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE
    width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))),
    CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END) AS text) AS numeric) * CAST(CAST((CASE WHEN
    abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS
    float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint)
    AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE
    ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END) AS text) AS numeric)) FILTER (WHERE
    abs((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS
    bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000
    AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL
    ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) > CAST('1e+140' AS float8)),
    CAST(CAST(var_pop((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    FILTER (WHERE abs((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    <= CAST('1e+140' AS float8)) AS text) AS numeric) * count((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150
    THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE
    width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))),
    CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) FILTER (WHERE abs((CASE WHEN abs(("requests"."ms"))
    BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE
    width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))),
    CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) <= CAST('1e+140' AS float8)) +
    ((round(CAST(CAST(sum((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    FILTER (WHERE abs((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    <= CAST('1e+140' AS float8)) AS text) AS numeric) * CAST(CAST(sum((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150
    AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE
    width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))),
    CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) FILTER (WHERE abs((CASE WHEN abs(("requests"."ms"))
    BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE
    width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))),
    CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) <= CAST('1e+140' AS float8)) AS text) AS numeric),
    coalesce(scale(CAST(CAST(sum((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    FILTER (WHERE abs((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    <= CAST('1e+140' AS float8)) AS text) AS numeric) * CAST(CAST(sum((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150
    AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE
    width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))),
    CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) FILTER (WHERE abs((CASE WHEN abs(("requests"."ms"))
    BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE
    width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))),
    CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) <= CAST('1e+140' AS float8)) AS text) AS numeric)), 0) +
    40)) / (nullif(count((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    FILTER (WHERE abs((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) -
    ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[]))
    WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END))
    <= CAST('1e+140' AS float8)), 0))), sum(CAST(CAST((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN
    ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) ELSE CASE
    width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint) AS float8)), 0))),
    CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ("requests"."ms") /
    nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END) AS text) AS numeric) * CAST(CAST((CASE WHEN
    abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS
    float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000 AS bigint)
    AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE
    ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END) AS text) AS numeric)) FILTER (WHERE
    abs((CASE WHEN abs(("requests"."ms")) BETWEEN 1e-150 AND 1e150 THEN ("requests"."ms") / nullif((CAST(CAST(1000 AS
    bigint) AS float8)), 0) ELSE CASE width_bucket(ln(abs(nullif(("requests"."ms"), 0))) - ln(abs(nullif((CAST(CAST(1000
    AS bigint) AS float8)), 0))), CAST('{-745.13,709.7827128933,Infinity}' AS float8[])) WHEN 0 THEN 0 WHEN 2 THEN NULL
    ELSE ("requests"."ms") / nullif((CAST(CAST(1000 AS bigint) AS float8)), 0) END END)) > CAST('1e+140' AS float8))) AS
    numeric) AS "s_a96fb4a392587b58", CAST(count((status % 100 )) AS bigint) AS "s_ad6c74aea1cd63f2", CAST(sum((status %
    100 )) AS numeric) AS "s_e7f1cf32c8395cc4"
FROM "public"."requests"
WHERE (("requests"."endpoint") LIKE ('/api%')) AND "requests"."ms" IS NOT NULL AND NOT (((("requests"."status") =
    ANY(CAST('{"401","404"}' AS bigint[])))) IS TRUE)), _step1 AS
(SELECT "_id", "_parent", "_rank", "n", "_total", CAST(coalesce("s_3c9f2ee85991416d", 0) AS bigint) AS "c6",
    CAST("s_8cbd978a2a91d9f7" AS double precision) AS "c7", CAST("s_4ee6393b65997a31" AS double precision) AS "c8",
    CAST(CASE WHEN (abs(CAST(coalesce("s_588a27e202467fe6", 0) AS float8)) BETWEEN CAST('1e-150' AS float8) AND
    CAST('1e150' AS float8) AND abs(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0)) BETWEEN CAST('1e-150'
    AS float8) AND CAST('1e150' AS float8) OR (CAST(coalesce("s_588a27e202467fe6", 0) AS float8)) = 0 OR
    (nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0)) = 0) IS NOT FALSE THEN
    (CAST(coalesce("s_588a27e202467fe6", 0) AS float8)) / (nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0))
    ELSE CAST(CASE WHEN abs(CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text) AS numeric) /
    CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric)) >
    CAST('1.7976931348623157e308' AS numeric) THEN (CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text)
    AS numeric) / CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric)) *
    CAST('Infinity' AS numeric) WHEN abs(CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric)) <
    CAST('5e-324' AS numeric) THEN 0 ELSE CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric) END AS
    float8) END AS double precision) AS "c9", CAST(coalesce("s_588a27e202467fe6", 0) AS double precision) AS "c10",
    CAST(CAST(CASE WHEN abs("s_a96fb4a392587b58") > CAST('1.7976931348623157e308' AS numeric) THEN
    ("s_a96fb4a392587b58") * CAST('Infinity' AS numeric) WHEN abs("s_a96fb4a392587b58") < CAST('5e-324' AS numeric) THEN
    0 ELSE "s_a96fb4a392587b58" END AS float8) AS double precision) AS "c11", CAST(CAST(CASE WHEN abs(((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0)))) > CAST('1.7976931348623157e308' AS numeric) THEN (((CASE
    WHEN ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0)))) * CAST('Infinity' AS numeric) WHEN abs(((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0)))) < CAST('5e-324' AS numeric) THEN 0 ELSE ((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0))) END AS float8) AS double precision) AS "c12",
    CAST(sqrt(CAST(CASE WHEN abs(((CASE WHEN ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND
    greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity')
    THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" - "s_532a76c582d61f74" *
    "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS numeric) * CAST("s_3c9f2ee85991416d" AS
    numeric), 0)))) > CAST('1.7976931348623157e308' AS numeric) THEN (((CASE WHEN ("s_8cbd978a2a91d9f7" =
    "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" - "s_532a76c582d61f74" *
    "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS numeric) *
    CAST("s_3c9f2ee85991416d" AS numeric), 0)))) * CAST('Infinity' AS numeric) WHEN abs(((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0)))) < CAST('5e-324' AS numeric) THEN 0 ELSE ((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0))) END AS float8)) AS double precision) AS "c13", CAST((SELECT
    CAST(CASE WHEN abs("_stepped"."_exact") > CAST('1.7976931348623157e308' AS numeric) THEN ("_stepped"."_exact") *
    CAST('Infinity' AS numeric) WHEN abs("_stepped"."_exact") < CAST('5e-324' AS numeric) THEN 0 ELSE
    "_stepped"."_exact" END AS float8)
FROM
(SELECT CAST(CAST(CASE WHEN (abs(CAST(coalesce("s_588a27e202467fe6", 0) AS float8)) BETWEEN CAST('1e-150' AS float8) AND
    CAST('1e150' AS float8) AND abs(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0)) BETWEEN CAST('1e-150'
    AS float8) AND CAST('1e150' AS float8) OR (CAST(coalesce("s_588a27e202467fe6", 0) AS float8)) = 0 OR
    (nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0)) = 0) IS NOT FALSE THEN
    (CAST(coalesce("s_588a27e202467fe6", 0) AS float8)) / (nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0))
    ELSE CAST(CASE WHEN abs(CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text) AS numeric) /
    CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric)) >
    CAST('1.7976931348623157e308' AS numeric) THEN (CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text)
    AS numeric) / CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric)) *
    CAST('Infinity' AS numeric) WHEN abs(CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric)) <
    CAST('5e-324' AS numeric) THEN 0 ELSE CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric) END AS
    float8) END AS text) AS numeric) + CAST(CAST(sqrt(CAST(CASE WHEN abs(((CASE WHEN ("s_8cbd978a2a91d9f7" =
    "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" - "s_532a76c582d61f74" *
    "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS numeric) *
    CAST("s_3c9f2ee85991416d" AS numeric), 0)))) > CAST('1.7976931348623157e308' AS numeric) THEN (((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0)))) * CAST('Infinity' AS numeric) WHEN abs(((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0)))) < CAST('5e-324' AS numeric) THEN 0 ELSE ((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0))) END AS float8)) AS text) AS numeric) * CAST('2.0' AS numeric)
    AS _exact OFFSET 0) AS _stepped) AS double precision) AS "c14", CAST((SELECT CAST(CASE WHEN abs("_stepped"."_exact")
    > CAST('1.7976931348623157e308' AS numeric) THEN ("_stepped"."_exact") * CAST('Infinity' AS numeric) WHEN
    abs("_stepped"."_exact") < CAST('5e-324' AS numeric) THEN 0 ELSE "_stepped"."_exact" END AS float8)
FROM
(SELECT CAST(CAST(CASE WHEN (abs(CAST(coalesce("s_588a27e202467fe6", 0) AS float8)) BETWEEN CAST('1e-150' AS float8) AND
    CAST('1e150' AS float8) AND abs(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0)) BETWEEN CAST('1e-150'
    AS float8) AND CAST('1e150' AS float8) OR (CAST(coalesce("s_588a27e202467fe6", 0) AS float8)) = 0 OR
    (nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0)) = 0) IS NOT FALSE THEN
    (CAST(coalesce("s_588a27e202467fe6", 0) AS float8)) / (nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0))
    ELSE CAST(CASE WHEN abs(CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text) AS numeric) /
    CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric)) >
    CAST('1.7976931348623157e308' AS numeric) THEN (CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text)
    AS numeric) / CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric)) *
    CAST('Infinity' AS numeric) WHEN abs(CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric)) <
    CAST('5e-324' AS numeric) THEN 0 ELSE CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric) END AS
    float8) END AS text) AS numeric) + CAST(CAST(sqrt(CAST(CASE WHEN abs(((CASE WHEN ("s_8cbd978a2a91d9f7" =
    "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" - "s_532a76c582d61f74" *
    "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS numeric) *
    CAST("s_3c9f2ee85991416d" AS numeric), 0)))) > CAST('1.7976931348623157e308' AS numeric) THEN (((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0)))) * CAST('Infinity' AS numeric) WHEN abs(((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0)))) < CAST('5e-324' AS numeric) THEN 0 ELSE ((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0))) END AS float8)) AS text) AS numeric) * CAST('-2.0' AS
    numeric) AS _exact OFFSET 0) AS _stepped) AS double precision) AS "c15", CAST(CAST(CASE WHEN abs(((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0)))) > CAST('1.7976931348623157e308' AS numeric) THEN (((CASE
    WHEN ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0)))) * CAST('Infinity' AS numeric) WHEN abs(((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0)))) < CAST('5e-324' AS numeric) THEN 0 ELSE ((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0))) END AS float8) AS double precision) AS "c16",
    CAST(sqrt(CAST(CASE WHEN abs(((CASE WHEN ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND
    greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity')
    THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" - "s_532a76c582d61f74" *
    "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS numeric) * CAST("s_3c9f2ee85991416d" AS
    numeric), 0)))) > CAST('1.7976931348623157e308' AS numeric) THEN (((CASE WHEN ("s_8cbd978a2a91d9f7" =
    "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" - "s_532a76c582d61f74" *
    "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS numeric) *
    CAST("s_3c9f2ee85991416d" AS numeric), 0)))) * CAST('Infinity' AS numeric) WHEN abs(((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0)))) < CAST('5e-324' AS numeric) THEN 0 ELSE ((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0))) END AS float8)) AS double precision) AS "c17", CAST((SELECT
    CAST(CASE WHEN abs("_stepped"."_exact") > CAST('1.7976931348623157e308' AS numeric) THEN ("_stepped"."_exact") *
    CAST('Infinity' AS numeric) WHEN abs("_stepped"."_exact") < CAST('5e-324' AS numeric) THEN 0 ELSE
    "_stepped"."_exact" END AS float8)
FROM
(SELECT CAST(CAST(CASE WHEN (abs(CAST(coalesce("s_588a27e202467fe6", 0) AS float8)) BETWEEN CAST('1e-150' AS float8) AND
    CAST('1e150' AS float8) AND abs(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0)) BETWEEN CAST('1e-150'
    AS float8) AND CAST('1e150' AS float8) OR (CAST(coalesce("s_588a27e202467fe6", 0) AS float8)) = 0 OR
    (nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0)) = 0) IS NOT FALSE THEN
    (CAST(coalesce("s_588a27e202467fe6", 0) AS float8)) / (nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0))
    ELSE CAST(CASE WHEN abs(CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text) AS numeric) /
    CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric)) >
    CAST('1.7976931348623157e308' AS numeric) THEN (CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text)
    AS numeric) / CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric)) *
    CAST('Infinity' AS numeric) WHEN abs(CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric)) <
    CAST('5e-324' AS numeric) THEN 0 ELSE CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric) END AS
    float8) END AS text) AS numeric) + CAST(CAST(sqrt(CAST(CASE WHEN abs(((CASE WHEN ("s_8cbd978a2a91d9f7" =
    "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" - "s_532a76c582d61f74" *
    "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS numeric) *
    CAST("s_3c9f2ee85991416d" AS numeric), 0)))) > CAST('1.7976931348623157e308' AS numeric) THEN (((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0)))) * CAST('Infinity' AS numeric) WHEN abs(((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0)))) < CAST('5e-324' AS numeric) THEN 0 ELSE ((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0))) END AS float8)) AS text) AS numeric) * CAST('2.0' AS numeric)
    AS _exact OFFSET 0) AS _stepped) AS double precision) AS "c18", CAST((SELECT CAST(CASE WHEN abs("_stepped"."_exact")
    > CAST('1.7976931348623157e308' AS numeric) THEN ("_stepped"."_exact") * CAST('Infinity' AS numeric) WHEN
    abs("_stepped"."_exact") < CAST('5e-324' AS numeric) THEN 0 ELSE "_stepped"."_exact" END AS float8)
FROM
(SELECT CAST(CAST(CASE WHEN (abs(CAST(coalesce("s_588a27e202467fe6", 0) AS float8)) BETWEEN CAST('1e-150' AS float8) AND
    CAST('1e150' AS float8) AND abs(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0)) BETWEEN CAST('1e-150'
    AS float8) AND CAST('1e150' AS float8) OR (CAST(coalesce("s_588a27e202467fe6", 0) AS float8)) = 0 OR
    (nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0)) = 0) IS NOT FALSE THEN
    (CAST(coalesce("s_588a27e202467fe6", 0) AS float8)) / (nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0))
    ELSE CAST(CASE WHEN abs(CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text) AS numeric) /
    CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric)) >
    CAST('1.7976931348623157e308' AS numeric) THEN (CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text)
    AS numeric) / CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric)) *
    CAST('Infinity' AS numeric) WHEN abs(CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric)) <
    CAST('5e-324' AS numeric) THEN 0 ELSE CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric) END AS
    float8) END AS text) AS numeric) + CAST(CAST(sqrt(CAST(CASE WHEN abs(((CASE WHEN ("s_8cbd978a2a91d9f7" =
    "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" - "s_532a76c582d61f74" *
    "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS numeric) *
    CAST("s_3c9f2ee85991416d" AS numeric), 0)))) > CAST('1.7976931348623157e308' AS numeric) THEN (((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0)))) * CAST('Infinity' AS numeric) WHEN abs(((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0)))) < CAST('5e-324' AS numeric) THEN 0 ELSE ((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * CAST("s_3c9f2ee85991416d" AS numeric), 0))) END AS float8)) AS text) AS numeric) * CAST('-2.0' AS
    numeric) AS _exact OFFSET 0) AS _stepped) AS double precision) AS "c19", CAST(CAST(CASE WHEN abs(((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * (CAST("s_3c9f2ee85991416d" AS numeric) - 1), 0)))) > CAST('1.7976931348623157e308' AS numeric) THEN
    (((CASE WHEN ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * (CAST("s_3c9f2ee85991416d" AS numeric) - 1), 0)))) * CAST('Infinity' AS numeric) WHEN abs(((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * (CAST("s_3c9f2ee85991416d" AS numeric) - 1), 0)))) < CAST('5e-324' AS numeric) THEN 0 ELSE ((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * (CAST("s_3c9f2ee85991416d" AS numeric) - 1), 0))) END AS float8) AS double precision) AS "c20",
    CAST(sqrt(CAST(CASE WHEN abs(((CASE WHEN ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND
    greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity')
    THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" - "s_532a76c582d61f74" *
    "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS numeric) * (CAST("s_3c9f2ee85991416d" AS
    numeric) - 1), 0)))) > CAST('1.7976931348623157e308' AS numeric) THEN (((CASE WHEN ("s_8cbd978a2a91d9f7" =
    "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" - "s_532a76c582d61f74" *
    "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS numeric) *
    (CAST("s_3c9f2ee85991416d" AS numeric) - 1), 0)))) * CAST('Infinity' AS numeric) WHEN abs(((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * (CAST("s_3c9f2ee85991416d" AS numeric) - 1), 0)))) < CAST('5e-324' AS numeric) THEN 0 ELSE ((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * (CAST("s_3c9f2ee85991416d" AS numeric) - 1), 0))) END AS float8)) AS double precision) AS "c21",
    CAST((SELECT CAST(CASE WHEN abs("_stepped"."_exact") > CAST('1.7976931348623157e308' AS numeric) THEN
    ("_stepped"."_exact") * CAST('Infinity' AS numeric) WHEN abs("_stepped"."_exact") < CAST('5e-324' AS numeric) THEN 0
    ELSE "_stepped"."_exact" END AS float8)
FROM
(SELECT CAST(CAST(CASE WHEN (abs(CAST(coalesce("s_588a27e202467fe6", 0) AS float8)) BETWEEN CAST('1e-150' AS float8) AND
    CAST('1e150' AS float8) AND abs(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0)) BETWEEN CAST('1e-150'
    AS float8) AND CAST('1e150' AS float8) OR (CAST(coalesce("s_588a27e202467fe6", 0) AS float8)) = 0 OR
    (nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0)) = 0) IS NOT FALSE THEN
    (CAST(coalesce("s_588a27e202467fe6", 0) AS float8)) / (nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0))
    ELSE CAST(CASE WHEN abs(CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text) AS numeric) /
    CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric)) >
    CAST('1.7976931348623157e308' AS numeric) THEN (CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text)
    AS numeric) / CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric)) *
    CAST('Infinity' AS numeric) WHEN abs(CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric)) <
    CAST('5e-324' AS numeric) THEN 0 ELSE CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric) END AS
    float8) END AS text) AS numeric) + CAST(CAST(sqrt(CAST(CASE WHEN abs(((CASE WHEN ("s_8cbd978a2a91d9f7" =
    "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" - "s_532a76c582d61f74" *
    "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS numeric) *
    (CAST("s_3c9f2ee85991416d" AS numeric) - 1), 0)))) > CAST('1.7976931348623157e308' AS numeric) THEN (((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * (CAST("s_3c9f2ee85991416d" AS numeric) - 1), 0)))) * CAST('Infinity' AS numeric) WHEN abs(((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * (CAST("s_3c9f2ee85991416d" AS numeric) - 1), 0)))) < CAST('5e-324' AS numeric) THEN 0 ELSE ((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * (CAST("s_3c9f2ee85991416d" AS numeric) - 1), 0))) END AS float8)) AS text) AS numeric) * CAST('2.0' AS
    numeric) AS _exact OFFSET 0) AS _stepped) AS double precision) AS "c22", CAST((SELECT CAST(CASE WHEN
    abs("_stepped"."_exact") > CAST('1.7976931348623157e308' AS numeric) THEN ("_stepped"."_exact") * CAST('Infinity' AS
    numeric) WHEN abs("_stepped"."_exact") < CAST('5e-324' AS numeric) THEN 0 ELSE "_stepped"."_exact" END AS float8)
FROM
(SELECT CAST(CAST(CASE WHEN (abs(CAST(coalesce("s_588a27e202467fe6", 0) AS float8)) BETWEEN CAST('1e-150' AS float8) AND
    CAST('1e150' AS float8) AND abs(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0)) BETWEEN CAST('1e-150'
    AS float8) AND CAST('1e150' AS float8) OR (CAST(coalesce("s_588a27e202467fe6", 0) AS float8)) = 0 OR
    (nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0)) = 0) IS NOT FALSE THEN
    (CAST(coalesce("s_588a27e202467fe6", 0) AS float8)) / (nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0))
    ELSE CAST(CASE WHEN abs(CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text) AS numeric) /
    CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric)) >
    CAST('1.7976931348623157e308' AS numeric) THEN (CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text)
    AS numeric) / CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric)) *
    CAST('Infinity' AS numeric) WHEN abs(CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric)) <
    CAST('5e-324' AS numeric) THEN 0 ELSE CAST(CAST(CAST(coalesce("s_588a27e202467fe6", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_3c9f2ee85991416d", 0) AS float8), 0) AS text) AS numeric) END AS
    float8) END AS text) AS numeric) + CAST(CAST(sqrt(CAST(CASE WHEN abs(((CASE WHEN ("s_8cbd978a2a91d9f7" =
    "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" - "s_532a76c582d61f74" *
    "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS numeric) *
    (CAST("s_3c9f2ee85991416d" AS numeric) - 1), 0)))) > CAST('1.7976931348623157e308' AS numeric) THEN (((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * (CAST("s_3c9f2ee85991416d" AS numeric) - 1), 0)))) * CAST('Infinity' AS numeric) WHEN abs(((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * (CAST("s_3c9f2ee85991416d" AS numeric) - 1), 0)))) < CAST('5e-324' AS numeric) THEN 0 ELSE ((CASE WHEN
    ("s_8cbd978a2a91d9f7" = "s_4ee6393b65997a31" AND greatest("s_a96fb4a392587b58" * "s_3c9f2ee85991416d" -
    "s_532a76c582d61f74" * "s_532a76c582d61f74", 0) < 'Infinity') THEN 0 ELSE trim_scale(greatest("s_a96fb4a392587b58" *
    "s_3c9f2ee85991416d" - "s_532a76c582d61f74" * "s_532a76c582d61f74", 0)) END) / (nullif(CAST("s_3c9f2ee85991416d" AS
    numeric) * (CAST("s_3c9f2ee85991416d" AS numeric) - 1), 0))) END AS float8)) AS text) AS numeric) * CAST('-2.0' AS
    numeric) AS _exact OFFSET 0) AS _stepped) AS double precision) AS "c23", CAST(coalesce("s_e7f1cf32c8395cc4", 0) AS
    numeric) AS "c24"
FROM
(SELECT "s_3c9f2ee85991416d", "s_8cbd978a2a91d9f7", "s_4ee6393b65997a31", "s_588a27e202467fe6", "s_487571c3a6b69619",
    "s_532a76c582d61f74", "s_a96fb4a392587b58", "s_ad6c74aea1cd63f2", "s_e7f1cf32c8395cc4", coalesce("_keys"."n", 0) AS
    "n", CAST(1 AS bigint) AS "_parent", CAST(1 AS bigint) AS "_id", CAST(1 AS bigint) AS "_rank", CAST(1 AS bigint) AS
    "_total"
FROM _step0 AS _keys) AS _shown)
SELECT 0, "_id", "_parent", "_rank", "n", "_total", "c6", "c7", "c8", "c9", "c10", "c11", "c12", "c13", "c14", "c15",
    "c16", "c17", "c18", "c19", "c20", "c21", "c22", "c23", "c24"
FROM _step1 LIMIT 65538

-- ranges and filters
WITH _step0 AS
(SELECT CAST(count(*) AS bigint) AS "n", CAST(count(*) FILTER (WHERE (("requests"."ms") < (CAST('100.0' AS float8)))) AS
    bigint) AS "s_f9a65834c3fd4e78", CAST(count(DISTINCT "requests"."user_id") FILTER (WHERE (("requests"."ms") <
    (CAST('100.0' AS float8)))) AS bigint) AS "s_173c94733823a762", CAST(count(*) FILTER (WHERE (("requests"."ms") >=
    (CAST('100.0' AS float8)))) AS bigint) AS "s_3881f965838a20cd", CAST(count(DISTINCT "requests"."user_id") FILTER
    (WHERE (("requests"."ms") >= (CAST('100.0' AS float8)))) AS bigint) AS "s_f4c5dfa7c754ff97", CAST(count(*) FILTER
    (WHERE "requests"."status" >= 500) AS bigint) AS "s_3b61ac2051265ef5", CAST(count(*) FILTER (WHERE
    (("requests"."status") = (CAST('200' AS bigint)))) AS bigint) AS "s_f6e61451a13de205"
FROM "public"."requests"), _step1 AS
(SELECT "_id", "_parent", "_rank", "n", "_total", CAST(coalesce("s_f9a65834c3fd4e78", 0) AS bigint) AS "c6",
    CAST(coalesce("s_173c94733823a762", 0) AS bigint) AS "c7", CAST(coalesce("s_3881f965838a20cd", 0) AS bigint) AS
    "c8", CAST(coalesce("s_f4c5dfa7c754ff97", 0) AS bigint) AS "c9", CAST(coalesce("s_3b61ac2051265ef5", 0) AS bigint)
    AS "c10", CAST(coalesce("s_f6e61451a13de205", 0) AS bigint) AS "c11"
FROM
(SELECT "s_f9a65834c3fd4e78", "s_173c94733823a762", "s_3881f965838a20cd", "s_f4c5dfa7c754ff97", "s_3b61ac2051265ef5",
    "s_f6e61451a13de205", coalesce("_keys"."n", 0) AS "n", CAST(1 AS bigint) AS "_parent", CAST(1 AS bigint) AS "_id",
    CAST(1 AS bigint) AS "_rank", CAST(1 AS bigint) AS "_total"
FROM _step0 AS _keys) AS _shown)
SELECT 0, "_id", "_parent", "_rank", "n", "_total", "c6", "c7", "c8", "c9", "c10", "c11"
FROM _step1 LIMIT 65538

-- sketches and first rows: fetch
WITH _step0 AS
(SELECT CAST(count(*) AS bigint) AS "n"
FROM "public"."requests")
SELECT "k0", "n", CASE WHEN ("_size" > 1048576) THEN substr("s_0e008138cca37a6e", "_start", 1048576) ELSE
    "s_0e008138cca37a6e" END AS anon_1, "s_2d8377456a018975", "s_1e3cacefa5a673c9", "s_5938e252d6c04866",
    "s_1ca6a86b4607c8b5", "_size" - "_start" >= 1048576 AS anon_2
FROM
(SELECT *, greatest(length("s_0e008138cca37a6e"), 1) AS "_size", generate_series(1,
    greatest(length("s_0e008138cca37a6e"), 1), 1048576) AS "_start"
FROM
(SELECT CAST("k0" AS text) AS "k0", CAST("n" AS text) AS "n", CAST("s_0e008138cca37a6e" AS bytea) AS
    "s_0e008138cca37a6e", CAST("s_2d8377456a018975" AS double precision) AS "s_2d8377456a018975",
    CAST("s_1e3cacefa5a673c9" AS double precision) AS "s_1e3cacefa5a673c9", CAST(NULL AS text) AS "s_5938e252d6c04866",
    CAST("s_1ca6a86b4607c8b5" AS text) AS "s_1ca6a86b4607c8b5"
FROM
(SELECT floor(((CAST("requests"."status" AS float8)) / (CAST('100.0' AS float8)))) * CAST('100.0' AS float8) AS "k0",
    CAST(count(*) AS bigint) AS "n", CAST((CAST(E'\\x76' AS bytea) ||
    int4send(length(string_agg(substr(float8send(CAST("requests"."ms" AS float8)), 1, 3), CAST(NULL AS bytea)))) ||
    string_agg(substr(float8send(CAST("requests"."ms" AS float8)), 1, 3), CAST(NULL AS bytea))) AS bytea) AS
    "s_0e008138cca37a6e", CAST(max(CASE WHEN (CAST("requests"."ms" AS float8) < 0) THEN CAST("requests"."ms" AS float8)
    END) AS double precision) AS "s_2d8377456a018975", CAST(min(CASE WHEN (CAST("requests"."ms" AS float8) > 0) THEN
    CAST("requests"."ms" AS float8) END) AS double precision) AS "s_1e3cacefa5a673c9", CAST(NULL AS double precision[])
    AS "s_5938e252d6c04866", CAST(to_jsonb(max(ARRAY[ROW(CASE WHEN ("requests"."at" >= CAST('4713-01-01T00:00:00Z BC' AS
    timestamptz) AND "requests"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "requests"."at" END IS NOT
    NULL, CASE WHEN ("requests"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "requests"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "requests"."at" END, "requests"."ms")])) AS jsonb) AS
    "s_1ca6a86b4607c8b5"
FROM "public"."requests"
WHERE floor(((CAST("requests"."status" AS float8)) / (CAST('100.0' AS float8)))) * CAST('100.0' AS float8) IS NOT NULL
GROUP BY 1) AS _unfinished LIMIT ALL OFFSET 0) AS _whole) AS _slices

-- sketches and first rows
WITH _step0 AS
(SELECT CAST(count(*) AS bigint) AS "n"
FROM "public"."requests"), _step1 AS
(SELECT CAST("k0" AS double precision) AS "k0", CAST("n" AS bigint) AS "n", CAST("s_5938e252d6c04866" AS double
    precision[]) AS "s_5938e252d6c04866", CAST("s_1ca6a86b4607c8b5" AS jsonb) AS "s_1ca6a86b4607c8b5"
FROM unnest(CAST(:_trip0_a9967918dd02a48b_k0 AS text[]), CAST(:_trip0_a9967918dd02a48b_n AS text[]),
    CAST(:_trip0_a9967918dd02a48b_s_5938e252d6c04866 AS text[]), CAST(:_trip0_a9967918dd02a48b_s_1ca6a86b4607c8b5 AS
    text[])) AS _returned(k0, n, s_5938e252d6c04866, s_1ca6a86b4607c8b5)), _step2 AS
(SELECT "_id", "_parent", "_rank", "n", "_total"
FROM
(SELECT coalesce("_keys"."n", 0) AS "n", CAST(1 AS bigint) AS "_parent", CAST(1 AS bigint) AS "_id", CAST(1 AS bigint)
    AS "_rank", CAST(1 AS bigint) AS "_total"
FROM _step0 AS _keys) AS _shown), _step3 AS
(SELECT "_id", "_parent", "_rank", "n", "_total", CAST("k0" AS double precision) AS "k0", CAST("k0" AS double precision)
    AS "c6", CAST(("s_5938e252d6c04866")[1] AS double precision) AS "c7", CAST(CAST((((("s_1ca6a86b4607c8b5") -> (0)))
    ->> (CAST('f3' AS text))) AS double precision) AS double precision) AS "c8", CAST(CAST((((("s_1ca6a86b4607c8b5") ->
    (0))) ->> (CAST('f2' AS text))) AS timestamptz) AS timestamptz) AS "c9",
    CAST(jsonb_array_length("s_1ca6a86b4607c8b5") AS bigint) AS "c10"
FROM
(SELECT CAST(NULL AS double precision) AS "k0", CAST(0 AS bigint) AS "n", CAST(NULL AS double precision[]) AS
    "s_5938e252d6c04866", CAST(NULL AS jsonb) AS "s_1ca6a86b4607c8b5", CAST(0 AS bigint) AS "_id", CAST(0 AS bigint) AS
    "_parent", CAST(0 AS bigint) AS "_rank", CAST(0 AS bigint) AS "_total"
UNION ALL
SELECT "k0", "n", "s_5938e252d6c04866", "s_1ca6a86b4607c8b5", "_id", "_parent", "_rank", "_total"
FROM
(SELECT *, row_number() OVER () AS _id
FROM
(SELECT *, row_number() OVER (PARTITION BY "_parent" ORDER BY "k0") AS "_rank"
FROM
(SELECT *, CAST(sum(n) OVER (PARTITION BY _parent) AS bigint) AS _total
FROM
(SELECT "_keys"."k0", "s_5938e252d6c04866", "s_1ca6a86b4607c8b5", coalesce("_keys"."n", 0) AS "n", CAST(1 AS bigint) AS
    "_parent"
FROM _step1 AS _keys) AS _all) AS _qualified) AS _ranked) AS _shown) AS _with_empty)
SELECT 0, "_id", "_parent", "_rank", "n", "_total", CAST(NULL AS double precision) AS "c6", CAST(NULL AS double
    precision) AS "c7", CAST(NULL AS double precision) AS "c8", CAST(NULL AS timestamptz) AS "c9", CAST(NULL AS bigint)
    AS "c10"
FROM _step2
UNION ALL
SELECT 1, "_id", "_parent", "_rank", "n", "_total", "c6", "c7", "c8", "c9", "c10"
FROM _step3 LIMIT 65539

-- time shift
WITH _step0 AS
(SELECT "_key_6aab9a79ebf720d9_k0" AS "k0", CAST(count(*) AS bigint) AS "n"
FROM
(SELECT "requests"."at", "requests"."ms", date_bin(CAST('24:00:00.000000' AS interval), CASE WHEN ("requests"."at" >=
    CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "requests"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN "requests"."at" END, CAST('0001-01-01T00:00:00Z' AS timestamptz)) AS "_key_6aab9a79ebf720d9_k0"
FROM "public"."requests"
WHERE "requests"."at" >= CAST('2025-01-01T00:00:00Z' AS timestamptz) AND "requests"."at" < CAST('2025-02-01T00:00:00Z'
    AS timestamptz) LIMIT ALL OFFSET CAST('0' AS bigint)) AS "requests"
GROUP BY 1), _step1 AS
(SELECT "k0", "n"
FROM _step0
WHERE "k0" IS NOT NULL), _step2 AS
(SELECT "_key_a076160211b9244a_k0" AS "k0", CAST(count(*) AS bigint) AS "n", CAST(count(*) AS bigint) AS
    "s_5afe88fa9c951827", CAST(count("requests"."ms") AS bigint) AS "s_b5b863896505cfd4", CAST(coalesce(CAST(CASE WHEN
    abs(sum(CAST(CAST("requests"."ms" AS text) AS numeric)) FILTER (WHERE abs("requests"."ms") >= CAST('1e+290' AS
    float8)) + coalesce(CAST(CAST(sum("requests"."ms") FILTER (WHERE abs("requests"."ms") < CAST('1e+290' AS float8)) AS
    text) AS numeric), 0)) > CAST('1.7976931348623157e308' AS numeric) THEN (sum(CAST(CAST("requests"."ms" AS text) AS
    numeric)) FILTER (WHERE abs("requests"."ms") >= CAST('1e+290' AS float8)) + coalesce(CAST(CAST(sum("requests"."ms")
    FILTER (WHERE abs("requests"."ms") < CAST('1e+290' AS float8)) AS text) AS numeric), 0)) * CAST('Infinity' AS
    numeric) WHEN abs(sum(CAST(CAST("requests"."ms" AS text) AS numeric)) FILTER (WHERE abs("requests"."ms") >=
    CAST('1e+290' AS float8)) + coalesce(CAST(CAST(sum("requests"."ms") FILTER (WHERE abs("requests"."ms") <
    CAST('1e+290' AS float8)) AS text) AS numeric), 0)) < CAST('5e-324' AS numeric) THEN 0 ELSE
    sum(CAST(CAST("requests"."ms" AS text) AS numeric)) FILTER (WHERE abs("requests"."ms") >= CAST('1e+290' AS float8))
    + coalesce(CAST(CAST(sum("requests"."ms") FILTER (WHERE abs("requests"."ms") < CAST('1e+290' AS float8)) AS text) AS
    numeric), 0) END AS float8), sum("requests"."ms") FILTER (WHERE abs("requests"."ms") < CAST('1e+290' AS float8))) AS
    double precision) AS "s_99a71536adb1f906", CAST(NULL AS double precision) AS "s_fe20d6f3e78aa288"
FROM
(SELECT "requests"."at", "requests"."ms", date_bin(CAST('24:00:00.000000' AS interval), CASE WHEN
    (CAST(timezone(CAST('0:00:00.000000' AS interval), timezone(CAST('0:00:00.000000' AS interval), CASE WHEN
    ("requests"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "requests"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "requests"."at" END) - CAST('0 months -168:00:00.000000' AS
    interval)) AS timestamptz) >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND CAST(timezone(CAST('0:00:00.000000'
    AS interval), timezone(CAST('0:00:00.000000' AS interval), CASE WHEN ("requests"."at" >= CAST('4713-01-01T00:00:00Z
    BC' AS timestamptz) AND "requests"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "requests"."at" END) -
    CAST('0 months -168:00:00.000000' AS interval)) AS timestamptz) < CAST('290000-01-01T00:00:00Z' AS timestamptz))
    THEN CAST(timezone(CAST('0:00:00.000000' AS interval), timezone(CAST('0:00:00.000000' AS interval), CASE WHEN
    ("requests"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "requests"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "requests"."at" END) - CAST('0 months -168:00:00.000000' AS
    interval)) AS timestamptz) END, CAST('0001-01-01T00:00:00Z' AS timestamptz)) AS "_key_a076160211b9244a_k0"
FROM "public"."requests"
WHERE "requests"."at" >= CAST('2024-12-24T00:00:00Z' AS timestamptz) AND "requests"."at" < CAST('2025-01-26T00:00:00Z'
    AS timestamptz) AND CAST(timezone(CAST('0:00:00.000000' AS interval), timezone(CAST('0:00:00.000000' AS interval),
    CASE WHEN ("requests"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "requests"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "requests"."at" END) - CAST('0 months -168:00:00.000000' AS
    interval)) AS timestamptz) >= CAST('2025-01-01T00:00:00Z' AS timestamptz) AND CAST(timezone(CAST('0:00:00.000000' AS
    interval), timezone(CAST('0:00:00.000000' AS interval), CASE WHEN ("requests"."at" >= CAST('4713-01-01T00:00:00Z BC'
    AS timestamptz) AND "requests"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "requests"."at" END) -
    CAST('0 months -168:00:00.000000' AS interval)) AS timestamptz) < CAST('2025-02-01T00:00:00Z' AS timestamptz) AND
    CAST(timezone(CAST('0:00:00.000000' AS interval), timezone(CAST('0:00:00.000000' AS interval), CASE WHEN
    ("requests"."at" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "requests"."at" <
    CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "requests"."at" END) - CAST('0 months -168:00:00.000000' AS
    interval)) AS timestamptz) >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND CAST(timezone(CAST('0:00:00.000000'
    AS interval), timezone(CAST('0:00:00.000000' AS interval), CASE WHEN ("requests"."at" >= CAST('4713-01-01T00:00:00Z
    BC' AS timestamptz) AND "requests"."at" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "requests"."at" END) -
    CAST('0 months -168:00:00.000000' AS interval)) AS timestamptz) < CAST('290000-01-01T00:00:00Z' AS timestamptz)
    LIMIT ALL OFFSET CAST('0' AS bigint)) AS "requests"
GROUP BY 1), _step3 AS
(SELECT CAST(coalesce(sum("n"), 0) AS bigint) AS "n"
FROM _step1), _step4 AS
(SELECT "_id", "_parent", "_rank", "n", "_total"
FROM
(SELECT coalesce("_keys"."n", 0) AS "n", CAST(1 AS bigint) AS "_parent", CAST(1 AS bigint) AS "_id", CAST(1 AS bigint)
    AS "_rank", CAST(1 AS bigint) AS "_total"
FROM _step3 AS _keys) AS _shown), _step5 AS
(SELECT "_id", "_parent", "_rank", "n", "_total", CAST("k0" AS timestamptz) AS "k0", CAST("k0" AS timestamptz) AS "c6",
    CAST(coalesce("s_5afe88fa9c951827", 0) AS bigint) AS "c7", CAST(CASE WHEN (abs(CAST(coalesce("s_99a71536adb1f906",
    0) AS float8)) BETWEEN CAST('1e-150' AS float8) AND CAST('1e150' AS float8) AND
    abs(nullif(CAST(coalesce("s_b5b863896505cfd4", 0) AS float8), 0)) BETWEEN CAST('1e-150' AS float8) AND CAST('1e150'
    AS float8) OR (CAST(coalesce("s_99a71536adb1f906", 0) AS float8)) = 0 OR (nullif(CAST(coalesce("s_b5b863896505cfd4",
    0) AS float8), 0)) = 0) IS NOT FALSE THEN (CAST(coalesce("s_99a71536adb1f906", 0) AS float8)) /
    (nullif(CAST(coalesce("s_b5b863896505cfd4", 0) AS float8), 0)) ELSE CAST(CASE WHEN
    abs(CAST(CAST(CAST(coalesce("s_99a71536adb1f906", 0) AS float8) AS text) AS numeric) /
    CAST(CAST(nullif(CAST(coalesce("s_b5b863896505cfd4", 0) AS float8), 0) AS text) AS numeric)) >
    CAST('1.7976931348623157e308' AS numeric) THEN (CAST(CAST(CAST(coalesce("s_99a71536adb1f906", 0) AS float8) AS text)
    AS numeric) / CAST(CAST(nullif(CAST(coalesce("s_b5b863896505cfd4", 0) AS float8), 0) AS text) AS numeric)) *
    CAST('Infinity' AS numeric) WHEN abs(CAST(CAST(CAST(coalesce("s_99a71536adb1f906", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_b5b863896505cfd4", 0) AS float8), 0) AS text) AS numeric)) <
    CAST('5e-324' AS numeric) THEN 0 ELSE CAST(CAST(CAST(coalesce("s_99a71536adb1f906", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_b5b863896505cfd4", 0) AS float8), 0) AS text) AS numeric) END AS
    float8) END AS double precision) AS "c8"
FROM
(SELECT CAST(NULL AS timestamptz) AS "k0", CAST(0 AS bigint) AS "n", CAST(NULL AS bigint) AS "s_5afe88fa9c951827",
    CAST(NULL AS bigint) AS "s_b5b863896505cfd4", CAST(NULL AS double precision) AS "s_99a71536adb1f906", CAST(NULL AS
    double precision) AS "s_fe20d6f3e78aa288", CAST(0 AS bigint) AS "_id", CAST(0 AS bigint) AS "_parent", CAST(0 AS
    bigint) AS "_rank", CAST(0 AS bigint) AS "_total"
UNION ALL
SELECT "k0", "n", "s_5afe88fa9c951827", "s_b5b863896505cfd4", "s_99a71536adb1f906", "s_fe20d6f3e78aa288", "_id",
    "_parent", "_rank", "_total"
FROM
(SELECT *, row_number() OVER () AS _id
FROM
(SELECT *, row_number() OVER (PARTITION BY "_parent" ORDER BY "k0") AS "_rank"
FROM
(SELECT *, CAST(sum(n) OVER (PARTITION BY _parent) AS bigint) AS _total
FROM
(SELECT "_keys"."k0", "s_5afe88fa9c951827", "s_b5b863896505cfd4", "s_99a71536adb1f906", "s_fe20d6f3e78aa288",
    coalesce("_step1"."n", 0) AS "n", CAST(1 AS bigint) AS "_parent"
FROM
(SELECT "k0"
FROM _step1
UNION
SELECT "k0"
FROM _step2) AS _keys LEFT OUTER JOIN _step1 ON "_step1"."k0" = "_keys"."k0" LEFT OUTER JOIN _step2 ON "_step2"."k0" =
    "_keys"."k0") AS _all) AS _qualified) AS _ranked) AS _shown) AS _with_empty)
SELECT 0, "_id", "_parent", "_rank", "n", "_total", CAST(NULL AS timestamptz) AS "c6", CAST(NULL AS bigint) AS "c7",
    CAST(NULL AS double precision) AS "c8"
FROM _step4
UNION ALL
SELECT 1, "_id", "_parent", "_rank", "n", "_total", "c6", "c7", "c8"
FROM _step5 LIMIT 131075

