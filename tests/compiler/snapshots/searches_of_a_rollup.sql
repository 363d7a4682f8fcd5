-- coarser buckets
WITH _step0 AS
(SELECT CAST(coalesce(sum("n"), 0) AS bigint) AS "n"
FROM
(SELECT CAST("n" AS bigint) AS "n"
FROM
(SELECT *
FROM
(SELECT "_stored_cells"."bucket" AS "_origin", "_stored_cells"."id" AS "_parent_id", "_stored_cells"."ctid" AS "_place",
    "_stored_cells"."n" AS "n"
FROM transformd.api_1m_eba1e3d32672cfba AS _stored_cells
WHERE (("_stored_cells"."k1") = (CAST('/login' AS text))) AND "_stored_cells"."n" > 0) AS _stored) AS _part) AS _parts),
    _step1 AS
(SELECT "k0" AS "k0", CAST(coalesce(sum("n"), 0) AS bigint) AS "n", CAST(coalesce(sum("s_9312a705a0159f3a"), 0) AS
    bigint) AS "s_9312a705a0159f3a", CAST(CASE WHEN (sum("s_9312a705a0159f3a") > 0) THEN coalesce(CAST(CASE WHEN
    abs(sum(CAST(CAST("s_023733047c21f181" AS text) AS numeric)) FILTER (WHERE abs("s_023733047c21f181") >=
    CAST('1e+290' AS float8)) + coalesce(CAST(CAST(sum("s_023733047c21f181") FILTER (WHERE abs("s_023733047c21f181") <
    CAST('1e+290' AS float8)) AS text) AS numeric), 0)) > CAST('1.7976931348623157e308' AS numeric) THEN
    (sum(CAST(CAST("s_023733047c21f181" AS text) AS numeric)) FILTER (WHERE abs("s_023733047c21f181") >= CAST('1e+290'
    AS float8)) + coalesce(CAST(CAST(sum("s_023733047c21f181") FILTER (WHERE abs("s_023733047c21f181") < CAST('1e+290'
    AS float8)) AS text) AS numeric), 0)) * CAST('Infinity' AS numeric) WHEN abs(sum(CAST(CAST("s_023733047c21f181" AS
    text) AS numeric)) FILTER (WHERE abs("s_023733047c21f181") >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum("s_023733047c21f181") FILTER (WHERE abs("s_023733047c21f181") < CAST('1e+290' AS float8)) AS
    text) AS numeric), 0)) < CAST('5e-324' AS numeric) THEN 0 ELSE sum(CAST(CAST("s_023733047c21f181" AS text) AS
    numeric)) FILTER (WHERE abs("s_023733047c21f181") >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum("s_023733047c21f181") FILTER (WHERE abs("s_023733047c21f181") < CAST('1e+290' AS float8)) AS
    text) AS numeric), 0) END AS float8), sum("s_023733047c21f181") FILTER (WHERE abs("s_023733047c21f181") <
    CAST('1e+290' AS float8))) END AS double precision) AS "s_023733047c21f181", CAST(NULL AS double precision) AS
    "s_68dcf7dd132fd820", CAST(coalesce(sum("s_3b61ac2051265ef5"), 0) AS bigint) AS "s_3b61ac2051265ef5"
FROM
(SELECT CAST("k0" AS timestamptz) AS "k0", CAST("n" AS bigint) AS "n", CAST("s_9312a705a0159f3a" AS bigint) AS
    "s_9312a705a0159f3a", CAST("s_023733047c21f181" AS double precision) AS "s_023733047c21f181",
    CAST("s_68dcf7dd132fd820" AS double precision) AS "s_68dcf7dd132fd820", CAST("s_3b61ac2051265ef5" AS bigint) AS
    "s_3b61ac2051265ef5"
FROM
(SELECT *
FROM
(SELECT "_stored_cells"."bucket" AS "_origin", "_stored_cells"."id" AS "_parent_id", "_stored_cells"."ctid" AS "_place",
    timezone(CAST('0:00:00.000000' AS interval), date_trunc('month', timezone(CAST('0:00:00.000000' AS interval),
    nullif("_stored_cells"."bucket", CAST('-infinity' AS timestamptz))))) AS "k0", "_stored_cells"."n" AS "n",
    "_stored_cells"."s_023733047c21f181" AS "s_023733047c21f181", "_stored_cells"."s_68dcf7dd132fd820" AS
    "s_68dcf7dd132fd820", "_stored_cells"."s_9312a705a0159f3a" AS "s_9312a705a0159f3a",
    "_stored_cells"."s_3b61ac2051265ef5" AS "s_3b61ac2051265ef5"
FROM transformd.api_1m_eba1e3d32672cfba AS _stored_cells
WHERE nullif("_stored_cells"."bucket", CAST('-infinity' AS timestamptz)) IS NOT NULL AND (("_stored_cells"."k1") =
    (CAST('/login' AS text))) AND "_stored_cells"."n" > 0) AS _stored) AS _part) AS _parts
GROUP BY 1), _step2 AS
(SELECT "_id", "_parent", "_rank", "n", "_total"
FROM
(SELECT coalesce("_keys"."n", 0) AS "n", CAST(1 AS bigint) AS "_parent", CAST(1 AS bigint) AS "_id", CAST(1 AS bigint)
    AS "_rank", CAST(1 AS bigint) AS "_total"
FROM _step0 AS _keys) AS _shown), _step3 AS
(SELECT "_id", "_parent", "_rank", "n", "_total", CAST("k0" AS timestamptz) AS "k0", CAST("k0" AS timestamptz) AS "c6",
    CAST(CASE WHEN (abs(CAST(coalesce("s_023733047c21f181", 0) AS float8)) BETWEEN CAST('1e-150' AS float8) AND
    CAST('1e150' AS float8) AND abs(nullif(CAST(coalesce("s_9312a705a0159f3a", 0) AS float8), 0)) BETWEEN CAST('1e-150'
    AS float8) AND CAST('1e150' AS float8) OR (CAST(coalesce("s_023733047c21f181", 0) AS float8)) = 0 OR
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
    float8) END AS double precision) AS "c7", CAST(coalesce("s_3b61ac2051265ef5", 0) AS bigint) AS "c8"
FROM
(SELECT CAST(NULL AS timestamptz) AS "k0", CAST(0 AS bigint) AS "n", CAST(NULL AS bigint) AS "s_9312a705a0159f3a",
    CAST(NULL AS double precision) AS "s_023733047c21f181", CAST(NULL AS double precision) AS "s_68dcf7dd132fd820",
    CAST(NULL AS bigint) AS "s_3b61ac2051265ef5", CAST(0 AS bigint) AS "_id", CAST(0 AS bigint) AS "_parent", CAST(0 AS
    bigint) AS "_rank", CAST(0 AS bigint) AS "_total"
UNION ALL
SELECT "k0", "n", "s_9312a705a0159f3a", "s_023733047c21f181", "s_68dcf7dd132fd820", "s_3b61ac2051265ef5", "_id",
    "_parent", "_rank", "_total"
FROM
(SELECT *, row_number() OVER () AS _id
FROM
(SELECT *, row_number() OVER (PARTITION BY "_parent" ORDER BY "k0") AS "_rank"
FROM
(SELECT *, CAST(sum(n) OVER (PARTITION BY _parent) AS bigint) AS _total
FROM
(SELECT "_keys"."k0", "s_9312a705a0159f3a", "s_023733047c21f181", "s_68dcf7dd132fd820", "s_3b61ac2051265ef5",
    coalesce("_keys"."n", 0) AS "n", CAST(1 AS bigint) AS "_parent"
FROM _step1 AS _keys) AS _all) AS _qualified) AS _ranked) AS _shown) AS _with_empty)
SELECT 0, "_id", "_parent", "_rank", "n", "_total", CAST(NULL AS timestamptz) AS "c6", CAST(NULL AS double precision) AS
    "c7", CAST(NULL AS bigint) AS "c8"
FROM _step2
UNION ALL
SELECT 1, "_id", "_parent", "_rank", "n", "_total", "c6", "c7", "c8"
FROM _step3 LIMIT 65539

-- sketches by key: fetch
WITH _step0 AS
(SELECT CAST(coalesce(sum("n"), 0) AS bigint) AS "n"
FROM
(SELECT CAST("n" AS bigint) AS "n"
FROM
(SELECT *
FROM
(SELECT "_stored_cells"."bucket" AS "_origin", "_stored_cells"."id" AS "_parent_id", "_stored_cells"."ctid" AS "_place",
    "_stored_cells"."n" AS "n"
FROM transformd.api_1m_eba1e3d32672cfba AS _stored_cells
WHERE CAST('2025-02-22T00:00:00Z' AS timestamptz) <= "_stored_cells"."bucket" AND "_stored_cells"."bucket" >
    CAST('-infinity' AS timestamptz) AND "_stored_cells"."n" > 0) AS _stored) AS _part) AS _parts)
SELECT "k0", "n", CASE WHEN ("_size" > 1048576) THEN substr("s_0e008138cca37a6e", "_start", 1048576) ELSE
    "s_0e008138cca37a6e" END AS anon_1, "s_2d8377456a018975", "s_1e3cacefa5a673c9", "s_5938e252d6c04866", CASE WHEN
    ("_size" > 1048576) THEN substr("s_8caef07c5183e706", "_start", 1048576) ELSE "s_8caef07c5183e706" END AS anon_2,
    "s_36b7db0fbe409882", "_size" - "_start" >= 1048576 AS anon_3
FROM
(SELECT *, greatest(length("s_0e008138cca37a6e"), length("s_8caef07c5183e706"), 1) AS "_size", generate_series(1,
    greatest(length("s_0e008138cca37a6e"), length("s_8caef07c5183e706"), 1), 1048576) AS "_start"
FROM
(SELECT CAST("k0" AS text) AS "k0", CAST("n" AS text) AS "n", CAST("s_0e008138cca37a6e" AS bytea) AS
    "s_0e008138cca37a6e", CAST("s_2d8377456a018975" AS double precision) AS "s_2d8377456a018975",
    CAST("s_1e3cacefa5a673c9" AS double precision) AS "s_1e3cacefa5a673c9", CAST(NULL AS text) AS "s_5938e252d6c04866",
    CAST("s_8caef07c5183e706" AS bytea) AS "s_8caef07c5183e706", CAST(NULL AS text) AS "s_36b7db0fbe409882"
FROM
(SELECT "k0" AS "k0", CAST(coalesce(sum("n"), 0) AS bigint) AS "n", CAST(string_agg("s_0e008138cca37a6e", CAST(NULL AS
    bytea)) AS bytea) AS "s_0e008138cca37a6e", CAST(max("s_2d8377456a018975") AS double precision) AS
    "s_2d8377456a018975", CAST(min("s_1e3cacefa5a673c9") AS double precision) AS "s_1e3cacefa5a673c9", CAST(CAST(CASE
    WHEN (count(*) = 1) THEN max(CAST("s_5938e252d6c04866" AS text)) END AS double precision[]) AS double precision[])
    AS "s_5938e252d6c04866", CAST(string_agg("s_8caef07c5183e706", CAST(NULL AS bytea)) AS bytea) AS
    "s_8caef07c5183e706", CAST(CAST(CASE WHEN (count(*) = 1) THEN max(CAST("s_36b7db0fbe409882" AS text)) END AS bigint)
    AS bigint) AS "s_36b7db0fbe409882"
FROM
(SELECT _ordered."k0" AS "k0", _ordered."n" AS "n", _ordered."s_2d8377456a018975" AS "s_2d8377456a018975",
    _ordered."s_1e3cacefa5a673c9" AS "s_1e3cacefa5a673c9", _ordered."s_5938e252d6c04866" AS "s_5938e252d6c04866",
    _ordered."s_36b7db0fbe409882" AS "s_36b7db0fbe409882", CASE WHEN _ordered."_wants_s_0e008138cca37a6e" THEN
    _cell.s_0e008138cca37a6e ELSE _ordered."s_0e008138cca37a6e" END AS "s_0e008138cca37a6e", CASE WHEN
    _ordered."_wants_s_8caef07c5183e706" THEN _cell.s_8caef07c5183e706 ELSE _ordered."s_8caef07c5183e706" END AS
    "s_8caef07c5183e706"
FROM
(SELECT CAST("k0" AS text) AS "k0", CAST("n" AS bigint) AS "n", CAST("s_2d8377456a018975" AS double precision) AS
    "s_2d8377456a018975", CAST("s_1e3cacefa5a673c9" AS double precision) AS "s_1e3cacefa5a673c9",
    CAST("s_5938e252d6c04866" AS double precision[]) AS "s_5938e252d6c04866", CAST("s_36b7db0fbe409882" AS bigint) AS
    "s_36b7db0fbe409882", "_place" AS "_place", "s_0e008138cca37a6e" IS NOT NULL AS "_wants_s_0e008138cca37a6e",
    CAST(NULL AS bytea) AS "s_0e008138cca37a6e", "s_8caef07c5183e706" IS NOT NULL AS "_wants_s_8caef07c5183e706",
    CAST(NULL AS bytea) AS "s_8caef07c5183e706"
FROM
(SELECT *
FROM
(SELECT "_stored_cells"."bucket" AS "_origin", "_stored_cells"."id" AS "_parent_id", "_stored_cells"."ctid" AS "_place",
    "_stored_cells"."k1" AS "k0", "_stored_cells"."n" AS "n", "_stored_cells"."s_0e008138cca37a6e" AS
    "s_0e008138cca37a6e", "_stored_cells"."s_2d8377456a018975" AS "s_2d8377456a018975",
    "_stored_cells"."s_1e3cacefa5a673c9" AS "s_1e3cacefa5a673c9", CAST(NULL AS double precision[]) AS
    "s_5938e252d6c04866", "_stored_cells"."s_8caef07c5183e706" AS "s_8caef07c5183e706", CAST(NULL AS bigint) AS
    "s_36b7db0fbe409882"
FROM transformd.api_1m_eba1e3d32672cfba AS _stored_cells
WHERE "_stored_cells"."k1" IS NOT NULL AND CAST('2025-02-22T00:00:00Z' AS timestamptz) <= "_stored_cells"."bucket" AND
    "_stored_cells"."bucket" > CAST('-infinity' AS timestamptz) AND "_stored_cells"."n" > 0) AS _stored) AS _part ORDER
    BY "k0") AS _ordered LEFT OUTER JOIN LATERAL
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
WHERE transformd.api_1m_eba1e3d32672cfba.ctid = "_ordered"."_place" LIMIT ALL OFFSET 0) AS _cell ON true) AS _parts
GROUP BY 1) AS _unfinished LIMIT ALL OFFSET 0) AS _whole) AS _slices

-- sketches by key
WITH _step0 AS
(SELECT CAST(coalesce(sum("n"), 0) AS bigint) AS "n"
FROM
(SELECT CAST("n" AS bigint) AS "n"
FROM
(SELECT *
FROM
(SELECT "_stored_cells"."bucket" AS "_origin", "_stored_cells"."id" AS "_parent_id", "_stored_cells"."ctid" AS "_place",
    "_stored_cells"."n" AS "n"
FROM transformd.api_1m_eba1e3d32672cfba AS _stored_cells
WHERE CAST('2025-02-22T00:00:00Z' AS timestamptz) <= "_stored_cells"."bucket" AND "_stored_cells"."bucket" >
    CAST('-infinity' AS timestamptz) AND "_stored_cells"."n" > 0) AS _stored) AS _part) AS _parts), _step1 AS
(SELECT CAST("k0" AS text) AS "k0", CAST("n" AS bigint) AS "n", CAST("s_5938e252d6c04866" AS double precision[]) AS
    "s_5938e252d6c04866", CAST("s_36b7db0fbe409882" AS bigint) AS "s_36b7db0fbe409882"
FROM unnest(CAST(:_trip0_9ff26c7d3d37743d_k0 AS text[]), CAST(:_trip0_9ff26c7d3d37743d_n AS text[]),
    CAST(:_trip0_9ff26c7d3d37743d_s_5938e252d6c04866 AS text[]), CAST(:_trip0_9ff26c7d3d37743d_s_36b7db0fbe409882 AS
    text[])) AS _returned(k0, n, s_5938e252d6c04866, s_36b7db0fbe409882)), _step2 AS
(SELECT "_id", "_parent", "_rank", "n", "_total"
FROM
(SELECT coalesce("_keys"."n", 0) AS "n", CAST(1 AS bigint) AS "_parent", CAST(1 AS bigint) AS "_id", CAST(1 AS bigint)
    AS "_rank", CAST(1 AS bigint) AS "_total"
FROM _step0 AS _keys) AS _shown), _step3 AS
(SELECT "_id", "_parent", "_rank", "n", "_total", CAST("k0" AS text) AS "k0", CAST("k0" AS text) AS "c6",
    CAST(("s_5938e252d6c04866")[1] AS double precision) AS "c7", CAST(coalesce("s_36b7db0fbe409882", 0) AS bigint) AS
    "c8"
FROM
(SELECT *, row_number() OVER () AS _id
FROM
(SELECT *, row_number() OVER (PARTITION BY "_parent" ORDER BY "n" DESC NULLS LAST, ("k0") COLLATE "C" ASC NULLS LAST) AS
    "_rank"
FROM
(SELECT *, CAST(sum(n) OVER (PARTITION BY _parent) AS bigint) AS _total
FROM
(SELECT "_keys"."k0", "s_5938e252d6c04866", "s_36b7db0fbe409882", coalesce("_keys"."n", 0) AS "n", CAST(1 AS bigint) AS
    "_parent"
FROM _step1 AS _keys) AS _all ORDER BY "n" DESC NULLS LAST, ("k0") COLLATE "C" ASC NULLS LAST LIMIT 10) AS _qualified)
    AS _ranked
WHERE 10 >= "_rank") AS _shown)
SELECT 0, "_id", "_parent", "_rank", "n", "_total", CAST(NULL AS text) AS "c6", CAST(NULL AS double precision) AS "c7",
    CAST(NULL AS bigint) AS "c8"
FROM _step2
UNION ALL
SELECT 1, "_id", "_parent", "_rank", "n", "_total", "c6", "c7", "c8"
FROM _step3 LIMIT 65539

-- filter on a key
WITH _step0 AS
(SELECT CAST(coalesce(sum("n"), 0) AS bigint) AS "n", CAST(coalesce(sum("s_b2d3161c17826252"), 0) AS bigint) AS
    "s_b2d3161c17826252", CAST(coalesce(sum("s_a1c9a8704a08d749"), 0) AS bigint) AS "s_a1c9a8704a08d749", CAST(CASE WHEN
    (sum("s_a1c9a8704a08d749") > 0) THEN coalesce(CAST(CASE WHEN abs(sum(CAST(CAST("s_e5a46467ce3c157c" AS text) AS
    numeric)) FILTER (WHERE abs("s_e5a46467ce3c157c") >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum("s_e5a46467ce3c157c") FILTER (WHERE abs("s_e5a46467ce3c157c") < CAST('1e+290' AS float8)) AS
    text) AS numeric), 0)) > CAST('1.7976931348623157e308' AS numeric) THEN (sum(CAST(CAST("s_e5a46467ce3c157c" AS text)
    AS numeric)) FILTER (WHERE abs("s_e5a46467ce3c157c") >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum("s_e5a46467ce3c157c") FILTER (WHERE abs("s_e5a46467ce3c157c") < CAST('1e+290' AS float8)) AS
    text) AS numeric), 0)) * CAST('Infinity' AS numeric) WHEN abs(sum(CAST(CAST("s_e5a46467ce3c157c" AS text) AS
    numeric)) FILTER (WHERE abs("s_e5a46467ce3c157c") >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum("s_e5a46467ce3c157c") FILTER (WHERE abs("s_e5a46467ce3c157c") < CAST('1e+290' AS float8)) AS
    text) AS numeric), 0)) < CAST('5e-324' AS numeric) THEN 0 ELSE sum(CAST(CAST("s_e5a46467ce3c157c" AS text) AS
    numeric)) FILTER (WHERE abs("s_e5a46467ce3c157c") >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum("s_e5a46467ce3c157c") FILTER (WHERE abs("s_e5a46467ce3c157c") < CAST('1e+290' AS float8)) AS
    text) AS numeric), 0) END AS float8), sum("s_e5a46467ce3c157c") FILTER (WHERE abs("s_e5a46467ce3c157c") <
    CAST('1e+290' AS float8))) END AS double precision) AS "s_e5a46467ce3c157c", CAST(NULL AS double precision) AS
    "s_3e1a6b61e445d8f6"
FROM
(SELECT CAST("n" AS bigint) AS "n", CAST("s_b2d3161c17826252" AS bigint) AS "s_b2d3161c17826252",
    CAST("s_a1c9a8704a08d749" AS bigint) AS "s_a1c9a8704a08d749", CAST("s_e5a46467ce3c157c" AS double precision) AS
    "s_e5a46467ce3c157c", CAST("s_3e1a6b61e445d8f6" AS double precision) AS "s_3e1a6b61e445d8f6"
FROM
(SELECT *
FROM
(SELECT "_stored_cells"."bucket" AS "_origin", "_stored_cells"."id" AS "_parent_id", "_stored_cells"."ctid" AS "_place",
    "_stored_cells"."n" AS "n", CASE WHEN (("_stored_cells"."k1") LIKE ('/api%')) THEN
    "_stored_cells"."s_023733047c21f181" END AS "s_e5a46467ce3c157c", CASE WHEN (("_stored_cells"."k1") LIKE ('/api%'))
    THEN "_stored_cells"."s_68dcf7dd132fd820" END AS "s_3e1a6b61e445d8f6", CASE WHEN (("_stored_cells"."k1") LIKE
    ('/api%')) THEN "_stored_cells"."n" END AS "s_b2d3161c17826252", CASE WHEN (("_stored_cells"."k1") LIKE ('/api%'))
    THEN "_stored_cells"."s_9312a705a0159f3a" END AS "s_a1c9a8704a08d749"
FROM transformd.api_1m_eba1e3d32672cfba AS _stored_cells
WHERE "_stored_cells"."n" > 0) AS _stored) AS _part) AS _parts), _step1 AS
(SELECT "_id", "_parent", "_rank", "n", "_total", CAST(coalesce("s_b2d3161c17826252", 0) AS bigint) AS "c6", CAST(CASE
    WHEN (abs(CAST(coalesce("s_e5a46467ce3c157c", 0) AS float8)) BETWEEN CAST('1e-150' AS float8) AND CAST('1e150' AS
    float8) AND abs(nullif(CAST(coalesce("s_a1c9a8704a08d749", 0) AS float8), 0)) BETWEEN CAST('1e-150' AS float8) AND
    CAST('1e150' AS float8) OR (CAST(coalesce("s_e5a46467ce3c157c", 0) AS float8)) = 0 OR
    (nullif(CAST(coalesce("s_a1c9a8704a08d749", 0) AS float8), 0)) = 0) IS NOT FALSE THEN
    (CAST(coalesce("s_e5a46467ce3c157c", 0) AS float8)) / (nullif(CAST(coalesce("s_a1c9a8704a08d749", 0) AS float8), 0))
    ELSE CAST(CASE WHEN abs(CAST(CAST(CAST(coalesce("s_e5a46467ce3c157c", 0) AS float8) AS text) AS numeric) /
    CAST(CAST(nullif(CAST(coalesce("s_a1c9a8704a08d749", 0) AS float8), 0) AS text) AS numeric)) >
    CAST('1.7976931348623157e308' AS numeric) THEN (CAST(CAST(CAST(coalesce("s_e5a46467ce3c157c", 0) AS float8) AS text)
    AS numeric) / CAST(CAST(nullif(CAST(coalesce("s_a1c9a8704a08d749", 0) AS float8), 0) AS text) AS numeric)) *
    CAST('Infinity' AS numeric) WHEN abs(CAST(CAST(CAST(coalesce("s_e5a46467ce3c157c", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_a1c9a8704a08d749", 0) AS float8), 0) AS text) AS numeric)) <
    CAST('5e-324' AS numeric) THEN 0 ELSE CAST(CAST(CAST(coalesce("s_e5a46467ce3c157c", 0) AS float8) AS text) AS
    numeric) / CAST(CAST(nullif(CAST(coalesce("s_a1c9a8704a08d749", 0) AS float8), 0) AS text) AS numeric) END AS
    float8) END AS double precision) AS "c7"
FROM
(SELECT "s_b2d3161c17826252", "s_a1c9a8704a08d749", "s_e5a46467ce3c157c", "s_3e1a6b61e445d8f6", coalesce("_keys"."n", 0)
    AS "n", CAST(1 AS bigint) AS "_parent", CAST(1 AS bigint) AS "_id", CAST(1 AS bigint) AS "_rank", CAST(1 AS bigint)
    AS "_total"
FROM _step0 AS _keys) AS _shown)
SELECT 0, "_id", "_parent", "_rank", "n", "_total", "c6", "c7"
FROM _step1 LIMIT 65538

-- time shift
WITH _step0 AS
(SELECT "k0" AS "k0", CAST(coalesce(sum("n"), 0) AS bigint) AS "n"
FROM
(SELECT CAST("k0" AS timestamptz) AS "k0", CAST("n" AS bigint) AS "n"
FROM
(SELECT *
FROM
(SELECT "_stored_cells"."bucket" AS "_origin", "_stored_cells"."id" AS "_parent_id", "_stored_cells"."ctid" AS "_place",
    date_bin(CAST('24:00:00.000000' AS interval), nullif("_stored_cells"."bucket", CAST('-infinity' AS timestamptz)),
    CAST('0001-01-01T00:00:00Z' AS timestamptz)) AS "k0", "_stored_cells"."n" AS "n"
FROM transformd.api_1m_eba1e3d32672cfba AS _stored_cells
WHERE nullif("_stored_cells"."bucket", CAST('-infinity' AS timestamptz)) IS NOT NULL AND CAST('2025-01-01T00:00:00Z' AS
    timestamptz) <= "_stored_cells"."bucket" AND "_stored_cells"."bucket" > CAST('-infinity' AS timestamptz) AND
    CAST('2025-02-01T00:00:00Z' AS timestamptz) > "_stored_cells"."bucket" AND "_stored_cells"."n" > 0) AS _stored) AS
    _part) AS _parts
GROUP BY 1), _step1 AS
(SELECT "k0" AS "k0", CAST(coalesce(sum("n"), 0) AS bigint) AS "n", CAST(coalesce(sum("s_5afe88fa9c951827"), 0) AS
    bigint) AS "s_5afe88fa9c951827", CAST(coalesce(sum("s_b5b863896505cfd4"), 0) AS bigint) AS "s_b5b863896505cfd4",
    CAST(CASE WHEN (sum("s_b5b863896505cfd4") > 0) THEN coalesce(CAST(CASE WHEN abs(sum(CAST(CAST("s_99a71536adb1f906"
    AS text) AS numeric)) FILTER (WHERE abs("s_99a71536adb1f906") >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum("s_99a71536adb1f906") FILTER (WHERE abs("s_99a71536adb1f906") < CAST('1e+290' AS float8)) AS
    text) AS numeric), 0)) > CAST('1.7976931348623157e308' AS numeric) THEN (sum(CAST(CAST("s_99a71536adb1f906" AS text)
    AS numeric)) FILTER (WHERE abs("s_99a71536adb1f906") >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum("s_99a71536adb1f906") FILTER (WHERE abs("s_99a71536adb1f906") < CAST('1e+290' AS float8)) AS
    text) AS numeric), 0)) * CAST('Infinity' AS numeric) WHEN abs(sum(CAST(CAST("s_99a71536adb1f906" AS text) AS
    numeric)) FILTER (WHERE abs("s_99a71536adb1f906") >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum("s_99a71536adb1f906") FILTER (WHERE abs("s_99a71536adb1f906") < CAST('1e+290' AS float8)) AS
    text) AS numeric), 0)) < CAST('5e-324' AS numeric) THEN 0 ELSE sum(CAST(CAST("s_99a71536adb1f906" AS text) AS
    numeric)) FILTER (WHERE abs("s_99a71536adb1f906") >= CAST('1e+290' AS float8)) +
    coalesce(CAST(CAST(sum("s_99a71536adb1f906") FILTER (WHERE abs("s_99a71536adb1f906") < CAST('1e+290' AS float8)) AS
    text) AS numeric), 0) END AS float8), sum("s_99a71536adb1f906") FILTER (WHERE abs("s_99a71536adb1f906") <
    CAST('1e+290' AS float8))) END AS double precision) AS "s_99a71536adb1f906", CAST(NULL AS double precision) AS
    "s_fe20d6f3e78aa288"
FROM
(SELECT CAST("k0" AS timestamptz) AS "k0", CAST("n" AS bigint) AS "n", CAST("s_5afe88fa9c951827" AS bigint) AS
    "s_5afe88fa9c951827", CAST("s_b5b863896505cfd4" AS bigint) AS "s_b5b863896505cfd4", CAST("s_99a71536adb1f906" AS
    double precision) AS "s_99a71536adb1f906", CAST("s_fe20d6f3e78aa288" AS double precision) AS "s_fe20d6f3e78aa288"
FROM
(SELECT *
FROM
(SELECT "_stored_cells"."origin" AS "_origin", "_stored_cells"."id" AS "_parent_id", "_stored_cells"."ctid" AS "_place",
    date_bin(CAST('24:00:00.000000' AS interval), nullif("_stored_cells"."bucket", CAST('-infinity' AS timestamptz)),
    CAST('0001-01-01T00:00:00Z' AS timestamptz)) AS "k0", "_stored_cells"."n" AS "n",
    "_stored_cells"."s_023733047c21f181" AS "s_99a71536adb1f906", "_stored_cells"."s_68dcf7dd132fd820" AS
    "s_fe20d6f3e78aa288", "_stored_cells"."n" AS "s_5afe88fa9c951827", "_stored_cells"."s_9312a705a0159f3a" AS
    "s_b5b863896505cfd4"
FROM
(SELECT coalesce(timezone(CAST('0:00:00.000000' AS interval), timezone(CAST('0:00:00.000000' AS interval),
    nullif(transformd.api_1m_eba1e3d32672cfba.bucket, CAST('-infinity' AS timestamptz))) - CAST('0 months
    -168:00:00.000000' AS interval)), CAST('-infinity' AS timestamptz)) AS bucket,
    transformd.api_1m_eba1e3d32672cfba.bucket AS origin, transformd.api_1m_eba1e3d32672cfba.id AS id,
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
    transformd.api_1m_eba1e3d32672cfba.s_3b61ac2051265ef5 AS s_3b61ac2051265ef5, transformd.api_1m_eba1e3d32672cfba.ctid
    AS ctid
FROM transformd.api_1m_eba1e3d32672cfba) AS _stored_cells
WHERE nullif("_stored_cells"."bucket", CAST('-infinity' AS timestamptz)) IS NOT NULL AND CAST('2025-01-01T00:00:00Z' AS
    timestamptz) <= "_stored_cells"."bucket" AND "_stored_cells"."bucket" > CAST('-infinity' AS timestamptz) AND
    CAST('2025-02-01T00:00:00Z' AS timestamptz) > "_stored_cells"."bucket" AND "_stored_cells"."n" > 0) AS _stored) AS
    _part) AS _parts
GROUP BY 1), _step2 AS
(SELECT CAST(coalesce(sum("n"), 0) AS bigint) AS "n"
FROM _step0), _step3 AS
(SELECT "_id", "_parent", "_rank", "n", "_total"
FROM
(SELECT coalesce("_keys"."n", 0) AS "n", CAST(1 AS bigint) AS "_parent", CAST(1 AS bigint) AS "_id", CAST(1 AS bigint)
    AS "_rank", CAST(1 AS bigint) AS "_total"
FROM _step2 AS _keys) AS _shown), _step4 AS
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
    coalesce("_step0"."n", 0) AS "n", CAST(1 AS bigint) AS "_parent"
FROM
(SELECT "k0"
FROM _step0
UNION
SELECT "k0"
FROM _step1) AS _keys LEFT OUTER JOIN _step0 ON "_step0"."k0" = "_keys"."k0" LEFT OUTER JOIN _step1 ON "_step1"."k0" =
    "_keys"."k0") AS _all) AS _qualified) AS _ranked) AS _shown) AS _with_empty)
SELECT 0, "_id", "_parent", "_rank", "n", "_total", CAST(NULL AS timestamptz) AS "c6", CAST(NULL AS bigint) AS "c7",
    CAST(NULL AS double precision) AS "c8"
FROM _step3
UNION ALL
SELECT 1, "_id", "_parent", "_rank", "n", "_total", "c6", "c7", "c8"
FROM _step4 LIMIT 131075

