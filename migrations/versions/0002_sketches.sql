-- Merging and reading the columns that `keep_sketch` gives. docs/metrics.md has their formats.
-- For the same sketches, these give the very results of transformd/aggregations/metrics/sketches.
-- Offsets count from 0, as `get_byte` does. `substr` counts from 1.

CREATE OR REPLACE FUNCTION transformd.sketch_kind(sketch bytea) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN length(sketch) > 23 AND substr(sketch, 1, 1) = 'q' THEN 'percentiles'
            WHEN length(sketch) >= 5 AND substr(sketch, 1, 1) IN ('s', 'd')
                 AND substr(sketch, 2, 4) = int4send(length(sketch) - 5) THEN 'cardinality'
            WHEN sketch IS NOT NULL THEN 'neither' END;

CREATE OR REPLACE FUNCTION transformd.sketch_check(kind text, wanted text) RETURNS void
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF kind = 'neither' THEN
        RAISE invalid_parameter_value USING MESSAGE =
            'this is not a sketch; use a column that "keep_sketch: true" gives';
    ELSIF kind <> wanted THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'a sketch of %s stands where one of %s is needed; use the other sketch column', kind, wanted);
    END IF;
END $$;

-- The count in each bin. A page of counts that are `width` bytes wide is cut into `width` slabs of
-- 36 bytes. Adding those byte by byte, with an aggregate for each, makes a row only for each slab.
CREATE OR REPLACE FUNCTION transformd.sketch_bins(sketches bytea[]) RETURNS TABLE (bin int, count bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH sized AS (
        SELECT s, get_byte(s, 18) - ascii('0') AS width FROM unnest(sketches) s OFFSET 0
    ), slabs AS (
        SELECT s, width, generate_series(0, (length(s) - 23) / (2 + 36 * width) * width - 1) AS n FROM sized
    ), placed AS (
        SELECT s, width, 23 + n / width * (2 + 36 * width) AS at, n % width * 36 AS slab FROM slabs
    ), cut AS (
        SELECT get_byte(s, at) + 256 * get_byte(s, at + 1) AS page, width, slab, substr(s, at + 3 + slab, 36) AS b
        FROM placed OFFSET 0
    ), added AS (
        SELECT page, width, slab, ARRAY[
            sum(get_byte(b, 0)), sum(get_byte(b, 1)), sum(get_byte(b, 2)), sum(get_byte(b, 3)),
            sum(get_byte(b, 4)), sum(get_byte(b, 5)), sum(get_byte(b, 6)), sum(get_byte(b, 7)),
            sum(get_byte(b, 8)), sum(get_byte(b, 9)), sum(get_byte(b, 10)), sum(get_byte(b, 11)),
            sum(get_byte(b, 12)), sum(get_byte(b, 13)), sum(get_byte(b, 14)), sum(get_byte(b, 15)),
            sum(get_byte(b, 16)), sum(get_byte(b, 17)), sum(get_byte(b, 18)), sum(get_byte(b, 19)),
            sum(get_byte(b, 20)), sum(get_byte(b, 21)), sum(get_byte(b, 22)), sum(get_byte(b, 23)),
            sum(get_byte(b, 24)), sum(get_byte(b, 25)), sum(get_byte(b, 26)), sum(get_byte(b, 27)),
            sum(get_byte(b, 28)), sum(get_byte(b, 29)), sum(get_byte(b, 30)), sum(get_byte(b, 31)),
            sum(get_byte(b, 32)), sum(get_byte(b, 33)), sum(get_byte(b, 34)), sum(get_byte(b, 35))
        ] AS totals
        FROM cut GROUP BY 1, 2, 3
    )
    SELECT ((page - 2048) * 36 + (slab + place - 1) / width)::int,
           sum(total << (8 * ((slab + place - 1) % width))::int)::bigint
    FROM added, unnest(totals) WITH ORDINALITY t(total, place) WHERE total > 0 GROUP BY 1;
END;

-- The frame that has some counts, in the narrowest width that will do.
CREATE OR REPLACE FUNCTION transformd.sketch_pack(bins int[], counts bigint[]) RETURNS bytea
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    width int := (SELECT 1 << width_bucket(max(n), '{256,65536,4294967296}'::bigint[]) FROM unnest(counts) n);
    zeros bytea := decode(repeat('00', 2 + 36 * width), 'hex');
    payload bytea := ''; page bytea := ''; number int; place int; at int; rest bigint;
BEGIN
    FOR item IN 1..cardinality(bins) LOOP  -- they are in order
        place := bins[item] + 2048 * 36;
        IF number IS DISTINCT FROM place / 36 THEN
            number := place / 36;
            payload := payload || page;
            page := set_byte(set_byte(zeros, 0, number & 255), 1, number >> 8);
        END IF;
        at := 2 + place % 36 * width;
        rest := counts[item];
        WHILE rest > 0 LOOP
            page := set_byte(page, at, (rest & 255)::int);
            rest := rest >> 8;
            at := at + 1;
        END LOOP;
    END LOOP;
    RETURN set_byte('-', 0, ascii('0') + width) || int4send(length(payload || page)) || payload || page;
END $$;

CREATE OR REPLACE FUNCTION transformd.sketch_merge_bins(sketches bytea[]) RETURNS bytea
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    -- Sizes of floats sort as their bytes do.
    SELECT set_byte('q-', 1, min(get_byte(s, 1)))
           || decode(min(encode(substr(s, 3, 8), 'hex') COLLATE "C") || min(encode(substr(s, 11, 8), 'hex') COLLATE "C"), 'hex')
           || (SELECT transformd.sketch_pack(array_agg(bin), array_agg(count))
               FROM (SELECT * FROM transformd.sketch_bins(sketches) ORDER BY bin) bins)
    FROM unnest(sketches) s;
END;

-- All of a small sketch's hashes, or those that follow a large one's registers.
CREATE OR REPLACE FUNCTION transformd.sketch_hashes(sketches bytea[]) RETURNS bigint[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ARRAY(
    SELECT DISTINCT get_byte(s, at)::bigint << 24
           | (get_byte(s, at + 1) << 16 | (get_byte(s, at + 2) << 8) | get_byte(s, at + 3))
    FROM (SELECT s, generate_series(CASE get_byte(s, 0) WHEN ascii('d') THEN 8197 ELSE 5 END, length(s) - 1, 4) AS at
          FROM unnest(sketches) s) places
);

CREATE OR REPLACE FUNCTION transformd.sketch_ranks(hashes bigint[]) RETURNS TABLE (register int, rank int)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT (hash >> 18)::int, position(B'1' IN min(hash & 262143)::bit(18) || B'1') FROM unnest(hashes) hash GROUP BY 1;
END;

-- The greater of each two registers, all 16,384 at once. As in an adder's carry chain, the top bit of
-- each four learns whether theirs wins, and then hands that down to the other three.
CREATE OR REPLACE FUNCTION transformd.sketch_greatest(sketches bytea[]) RETURNS bytea
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tops varbit := ('x' || repeat('8', 16384))::varbit;
    ours varbit := tops # tops;
    sketch bytea; theirs varbit; differ varbit; same varbit; wins varbit;
BEGIN
    FOREACH sketch IN ARRAY sketches LOOP
        theirs := ('x' || encode(substr(sketch, 6, 8192), 'hex'))::varbit;
        differ := ours # theirs;
        same := ~differ;
        wins := differ & theirs;
        wins := wins | (same & (wins << 1));
        wins := (wins | (same & (same << 1) & (wins << 2))) & tops;
        CONTINUE WHEN bit_count(wins) = 0;
        wins := wins | (wins >> 1);
        ours := ours # (differ & (wins | (wins >> 2)));
    END LOOP;
    RETURN substr(varbit_send(ours), 5);
END $$;

CREATE OR REPLACE FUNCTION transformd.sketch_merge_registers(sketches bytea[]) RETURNS bytea
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    hashes bigint[] := transformd.sketch_hashes(sketches);
    dense bytea[] := ARRAY(SELECT s FROM unnest(sketches) s WHERE get_byte(s, 0) = ascii('d'));
    payload bytea := '';
    registers bytea; found record; pair int; gain int;
BEGIN
    IF cardinality(hashes) <= 3000 AND dense = '{}' THEN
        SELECT string_agg(substr(int8send(hash), 5), '' ORDER BY hash) INTO payload FROM unnest(hashes) hash;
        RETURN 's' || int4send(length(payload)) || payload;
    END IF;
    registers := CASE cardinality(dense) WHEN 1 THEN substr(dense[1], 6, 8192) ELSE transformd.sketch_greatest(dense) END;
    FOR found IN
        SELECT *, register % 8192 AS at, 4 - register / 8192 * 4 AS shift FROM transformd.sketch_ranks(hashes) ORDER BY register
    LOOP
        pair := get_byte(registers, found.at);
        gain := least(found.rank, 15) - (pair >> found.shift & 15);
        IF gain > 0 THEN
            registers := set_byte(registers, found.at, pair + (gain << found.shift));
        END IF;
        IF found.rank > 15 THEN
            payload := payload || substr(int8send(found.register::bigint << 18 | (262144 >> found.rank)), 5);
        END IF;
    END LOOP;
    RETURN 'd' || int4send(8192 + length(payload)) || registers || payload;
END $$;

CREATE OR REPLACE FUNCTION transformd.sketch_merge(sketches bytea[]) RETURNS bytea
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
SET search_path = pg_catalog, pg_temp SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    first text; last text; known bigint;
BEGIN
    SELECT min(kind), max(kind), count(kind) INTO first, last, known
    FROM (SELECT transformd.sketch_kind(s) FROM unnest(sketches) s OFFSET 0) kinds(kind);
    PERFORM transformd.sketch_check(first, first), transformd.sketch_check(last, first);
    RETURN CASE WHEN known <= 1 THEN (array_remove(sketches, NULL))[1]
                WHEN first = 'percentiles' THEN transformd.sketch_merge_bins(sketches)
                ELSE transformd.sketch_merge_registers(sketches) END;
END $$;

-- It gathers the sketches and merges them all at once, which is far quicker than one by one.
CREATE OR REPLACE AGGREGATE transformd.merge(bytea) (
    SFUNC = pg_catalog.array_append, STYPE = bytea[], FINALFUNC = transformd.sketch_merge, PARALLEL = SAFE
);

-- The value that stands for a bin: its middle, or the one whole number that it can hold.
CREATE OR REPLACE FUNCTION transformd.sketch_value(bin int, is_whole boolean) RETURNS float8
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    low float8 := ceil(4096 * 2 ^ (abs(bin) % 36 / 36::float8)) / 4096;
    high float8 := ceil(4096 * 2 ^ ((abs(bin) % 36 + 1) / 36::float8)) / 4096;
    scale float8 := 2::float8 ^ least(abs(bin) / 36 - 1023, 1023);
BEGIN
    RETURN sign(bin) * CASE
        WHEN bin > 2047 * 36 THEN 'NaN'
        WHEN abs(bin) = 2047 * 36 THEN 'Infinity'
        WHEN is_whole AND ceil(high * scale) - ceil(low * scale) = 1 THEN ceil(low * scale)
        ELSE 2 * low * high / (low + high) * scale END;
END $$;

CREATE OR REPLACE FUNCTION transformd.sketch_float(bytes bytea) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT (1 + (bits & (1::bigint << 52) - 1) / 2::float8 ^ 52) * 2::float8 ^ ((bits >> 52) - 1023)
        FROM (SELECT ('x' || encode(bytes, 'hex'))::bit(64)::bigint) b(bits) WHERE bits >> 52 BETWEEN 1 AND 2046);

CREATE OR REPLACE FUNCTION transformd.sketch_percentiles(sketch bytea, fractions float8[]) RETURNS float8[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
SET search_path = pg_catalog, pg_temp SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    is_whole boolean := get_byte(sketch, 1) = 1;
    results float8[] := '{}';
    bins int[]; reached bigint[]; fraction float8; place float8; low float8; high float8; share float8;
BEGIN
    SELECT array_agg(bin), array_agg(total) INTO bins, reached
    FROM (SELECT bin, sum(count) OVER (ORDER BY bin) AS total FROM transformd.sketch_bins(ARRAY[sketch])) b;
    FOREACH fraction IN ARRAY fractions LOOP
        place := fraction * (reached[cardinality(reached)] - 1);
        low := transformd.sketch_value(bins[width_bucket(floor(place)::bigint, reached) + 1], is_whole);
        high := transformd.sketch_value(bins[width_bucket(ceil(place)::bigint, reached) + 1], is_whole);
        share := place - floor(place);
        IF low < 0 AND high > 0 THEN  -- the small errors of these two could dwarf the result
            low := coalesce(-transformd.sketch_float(substr(sketch, 3, 8)), low);
            high := coalesce(transformd.sketch_float(substr(sketch, 11, 8)), high);
        END IF;
        results := results || CASE
            WHEN share = 0 THEN low
            WHEN low < 0 AND greatest(-low, high) BETWEEN 8e307 AND 1.7976931348623157e308
                THEN low * (1 - share) + high * share  -- as their difference could overflow
            ELSE low + share * (high - low) END;
    END LOOP;
    RETURN results;
END $$;

CREATE OR REPLACE FUNCTION transformd.percentile(sketch bytea, fraction float8) RETURNS float8
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM transformd.sketch_check(transformd.sketch_kind(sketch), 'percentiles');
    IF fraction NOT BETWEEN 0 AND 1 THEN
        RAISE invalid_parameter_value USING MESSAGE =
            format('the fraction %s is not between 0 and 1; write 0.95 for the 95th percentile', fraction);
    END IF;
    RETURN (transformd.sketch_percentiles(sketch, ARRAY[fraction]))[1];
END $$;

-- The percentage of the values that is at or below each limit.
CREATE OR REPLACE FUNCTION transformd.sketch_shares(sketch bytea, limits float8[]) RETURNS float8[]
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN ARRAY(
    SELECT 100 * coalesce(sum(count) FILTER (WHERE value <= most), 0)::float8 / sum(count)::float8
    FROM (SELECT transformd.sketch_value(bin, get_byte(sketch, 1) = 1) AS value, count
          FROM transformd.sketch_bins(ARRAY[sketch]) OFFSET 0) bins,
         unnest(limits) WITH ORDINALITY l(most, place)
    GROUP BY place ORDER BY place
);

-- Otmar Ertl's improved estimator, from the share of the registers that holds each rank.
CREATE OR REPLACE FUNCTION transformd.distinct_count(sketch bytea) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
SET search_path = pg_catalog, pg_temp SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    digits text := encode(substr(sketch, 6, 8192), 'hex');
    shares float8[] := array_fill(0, '{20}', '{0}');
    large int; total float8; term float8;
BEGIN
    PERFORM transformd.sketch_check(transformd.sketch_kind(sketch), 'cardinality');
    IF sketch IS NULL OR get_byte(sketch, 0) = ascii('s') THEN
        RETURN coalesce((length(sketch) - 5) / 4, 0);
    END IF;
    FOR rank IN 0..15 LOOP
        shares[rank] := 1 - octet_length(replace(digits COLLATE "C", to_hex(rank), '')) / 16384::float8;
    END LOOP;
    FOR large IN SELECT rank FROM transformd.sketch_ranks(transformd.sketch_hashes(ARRAY[sketch])) LOOP
        shares[15] := shares[15] - 1 / 16384::float8;
        shares[large] := shares[large] + 1 / 16384::float8;
    END LOOP;
    SELECT (shares[19] - sum((1 - (1 - shares[19]) ^ half) ^ 2 * half)) / 3 INTO total
    FROM (SELECT 0.5::float8 ^ generate_series(1, 53)) halves(half);
    FOR rank IN REVERSE 18..1 LOOP
        total := (total + shares[rank]) / 2;
    END LOOP;
    term := shares[0];
    total := total + term;
    FOR step IN 1..23 LOOP
        EXIT WHEN term < 1e-100;
        term := term * term;
        total := total + term * 2 ^ (step - 1);
    END LOOP;
    RETURN greatest(round(16384 / (2 * ln(2::float8) * greatest(total, 2::float8 ^ -32))), 3001);
END $$;

-- A live view compacts states with the rest. A state is a row of frames, as aggregations/core/frames.py says.
CREATE OR REPLACE FUNCTION transformd.sketch_frames(state bytea) RETURNS TABLE (sign int, frame bytea)
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE ROWS 3 SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    at int := 0; removed_until int := 0; size int;
BEGIN
    WHILE at < length(state) LOOP
        size := 5 + ('x' || encode(substr(state, at + 2, 4), 'hex'))::bit(32)::int;
        IF substr(state, at + 1, 1) = '-' THEN
            removed_until := at + size;
            at := at + 5;
        ELSE
            sign := CASE WHEN at < removed_until THEN -1 ELSE 1 END;
            frame := substr(state, at + 1, size);
            RETURN NEXT;
            at := at + size;
        END IF;
    END LOOP;
END $$;

-- A few new hashes are put in their places in a small sketch, which saves sorting it again.
CREATE OR REPLACE FUNCTION transformd.sketch_compact_registers(state bytea) RETURNS bytea
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    frames bytea[] := ARRAY(SELECT frame FROM transformd.sketch_frames(state) ORDER BY length(frame) DESC);
    known bytea := substr(frames[1], 6);
    number bigint; hash bytea; low int; high int; middle int;
BEGIN
    IF get_byte(frames[1], 0) <> ascii('s') OR length(state) > least(length(known) * 9 / 8, 12000) THEN
        RETURN transformd.sketch_merge_registers(frames);
    END IF;
    FOREACH number IN ARRAY transformd.sketch_hashes(frames[2:]) LOOP
        hash := substr(int8send(number), 5);
        low := 0;
        high := length(known) / 4;
        WHILE low < high LOOP
            middle := (low + high) / 2;
            IF substr(known, 4 * middle + 1, 4) < hash THEN low := middle + 1; ELSE high := middle; END IF;
        END LOOP;
        IF substr(known, 4 * low + 1, 4) <> hash THEN
            known := overlay(known PLACING hash FROM 4 * low + 1 FOR 0);
        END IF;
    END LOOP;
    RETURN 's' || int4send(length(known)) || known;
END $$;

-- A frame "v" has the top three bytes of each value.
CREATE OR REPLACE FUNCTION transformd.sketch_compact_bins(state bytea) RETURNS bytea
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    WITH frames AS (
        SELECT sign, frame, get_byte(frame, 0) = ascii('v') AS is_raw FROM transformd.sketch_frames(state)
    ), tops AS (
        SELECT sign, get_byte(frame, at) << 16 | (get_byte(frame, at + 1) << 8) | get_byte(frame, at + 2) AS top
        FROM (SELECT sign, frame, generate_series(5, length(frame) - 1, 3) AS at FROM frames WHERE is_raw) places
        OFFSET 0
    ), sizes AS (
        SELECT sign, top >> 23 = 1 AS is_negative, CASE WHEN top >> 12 & 2047 = 0 THEN 0
               ELSE (top >> 12 & 2047) * 36 - 1 + width_bucket(4096 + (top & 4095), ARRAY(
                   SELECT ceil(4096 * 2 ^ (n / 36::float8))::int FROM generate_series(0, 35) n)) END AS size
        FROM tops OFFSET 0
    ), counts(bin, count) AS (
        SELECT CASE WHEN size > 2047 * 36 THEN 2047 * 36 + 1 WHEN is_negative THEN -size ELSE size END, sign::bigint
        FROM sizes
        UNION ALL
        SELECT bin, sign * count
        FROM (SELECT sign, array_agg(decode(repeat('00', 18), 'hex') || frame) AS sketches
              FROM frames WHERE NOT is_raw GROUP BY 1) packed, transformd.sketch_bins(sketches)
    )
    SELECT transformd.sketch_pack(array_agg(bin), array_agg(count))
    FROM (SELECT bin, sum(count)::bigint AS count FROM counts GROUP BY 1 HAVING sum(count) > 0 ORDER BY 1) bins;
END;

-- They read nothing but their arguments. Only a role with USAGE on the schema can name them.
GRANT EXECUTE ON FUNCTION
    transformd.merge, transformd.percentile, transformd.distinct_count, transformd.sketch_kind,
    transformd.sketch_check, transformd.sketch_bins, transformd.sketch_merge_bins, transformd.sketch_hashes,
    transformd.sketch_ranks, transformd.sketch_merge_registers, transformd.sketch_merge,
    transformd.sketch_value, transformd.sketch_float, transformd.sketch_pack, transformd.sketch_percentiles,
    transformd.sketch_shares, transformd.sketch_frames, transformd.sketch_compact_registers,
    transformd.sketch_compact_bins, transformd.sketch_greatest
TO PUBLIC;
