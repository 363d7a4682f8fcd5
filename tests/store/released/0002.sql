-- Format 0002, by pg_dump --no-owner --no-privileges --inserts, with a changed price that waits. Never edit it.

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA transformd;

CREATE TYPE transformd.capture_a34bd34425_times_648193 AS (
	time_216bb2 timestamp with time zone
);

CREATE SEQUENCE transformd.capture_a34bd34425_watermark_216bb2
    START WITH -210863520000000
    INCREMENT BY 1
    MINVALUE -210863520000000
    MAXVALUE 9089348860800000
    CACHE 1;

CREATE DOMAIN transformd.capture_a34bd34425_times_648193_delete AS transformd.capture_a34bd34425_times_648193
	CONSTRAINT capture_a34bd34425_times_648193_delete CHECK (
CASE
    WHEN (
    CASE
        WHEN ((VALUE).time_216bb2 >= to_timestamp(((NULLIF(current_setting('transformd.da34bd34425c0'::text, true), ''::text))::bigint)::double precision)) THEN ((VALUE).time_216bb2 < to_timestamp(((NULLIF(current_setting('transformd.da34bd34425t0'::text, true), ''::text))::bigint)::double precision))
        ELSE NULL::boolean
    END OR (((VALUE).time_216bb2 >= to_timestamp(((
    CASE
        WHEN has_sequence_privilege(('transformd.capture_a34bd34425_watermark_216bb2'::regclass)::oid, 'SELECT'::text) THEN pg_sequence_last_value('transformd.capture_a34bd34425_watermark_216bb2'::regclass)
        ELSE NULL::bigint
    END)::double precision / (1000)::double precision))) AND ((VALUE).time_216bb2 < '290000-01-01 00:00:00+00'::timestamp with time zone))) THEN ((current_setting('transformd.da34bd34425'::text, true) = 'skip'::text) OR (set_config('transformd.da34bd34425'::text, 'skip'::text, true) <> ''::text))
    WHEN ((num_nulls(set_config('transformd.da34bd34425'::text, ''::text, true), set_config('transformd.da34bd34425f0'::text, (LEAST((NULLIF(current_setting('transformd.da34bd34425f0'::text, true), ''::text))::bigint, ((floor((date_part('epoch'::text,
    CASE
        WHEN (((VALUE).time_216bb2 >= '4713-01-01 00:00:00+00 BC'::timestamp with time zone) AND ((VALUE).time_216bb2 < '290000-01-01 00:00:00+00'::timestamp with time zone)) THEN (VALUE).time_216bb2
        ELSE NULL::timestamp with time zone
    END) / (3600)::double precision)))::bigint * 3600)))::text, true), set_config('transformd.da34bd34425t0'::text, (GREATEST((NULLIF(current_setting('transformd.da34bd34425t0'::text, true), ''::text))::bigint, (((floor((date_part('epoch'::text,
    CASE
        WHEN (((VALUE).time_216bb2 >= '4713-01-01 00:00:00+00 BC'::timestamp with time zone) AND ((VALUE).time_216bb2 < '290000-01-01 00:00:00+00'::timestamp with time zone)) THEN (VALUE).time_216bb2
        ELSE NULL::timestamp with time zone
    END) / (3600)::double precision)))::bigint * 3600) + 3600)))::text, true)) >= 0) AND (((set_config('transformd.da34bd34425r'::text, ((COALESCE((NULLIF(current_setting('transformd.da34bd34425r'::text, true), ''::text))::bigint, (0)::bigint) + 1))::text, true))::bigint > 10000) OR (current_setting('transformd.da34bd34425g'::text, true) <> ''::text))) THEN (num_nulls(set_config('transformd.da34bd34425c0'::text, current_setting('transformd.da34bd34425f0'::text, true), true), set_config('transformd.da34bd34425g'::text, 'due'::text, true)) >= 0)
    ELSE NULL::boolean
END);

CREATE DOMAIN transformd.capture_a34bd34425_times_648193_insert AS transformd.capture_a34bd34425_times_648193
	CONSTRAINT capture_a34bd34425_times_648193_insert CHECK (
CASE
    WHEN (
    CASE
        WHEN ((VALUE).time_216bb2 >= to_timestamp(((NULLIF(current_setting('transformd.ia34bd34425c0'::text, true), ''::text))::bigint)::double precision)) THEN ((VALUE).time_216bb2 < to_timestamp(((NULLIF(current_setting('transformd.ia34bd34425t0'::text, true), ''::text))::bigint)::double precision))
        ELSE NULL::boolean
    END OR (((VALUE).time_216bb2 >= to_timestamp(((
    CASE
        WHEN has_sequence_privilege(('transformd.capture_a34bd34425_watermark_216bb2'::regclass)::oid, 'SELECT'::text) THEN pg_sequence_last_value('transformd.capture_a34bd34425_watermark_216bb2'::regclass)
        ELSE NULL::bigint
    END)::double precision / (1000)::double precision))) AND ((VALUE).time_216bb2 < '290000-01-01 00:00:00+00'::timestamp with time zone))) THEN ((current_setting('transformd.ia34bd34425'::text, true) = 'skip'::text) OR (set_config('transformd.ia34bd34425'::text, 'skip'::text, true) <> ''::text))
    WHEN ((num_nulls(set_config('transformd.ia34bd34425'::text, ''::text, true), set_config('transformd.ia34bd34425f0'::text, (LEAST((NULLIF(current_setting('transformd.ia34bd34425f0'::text, true), ''::text))::bigint, ((floor((date_part('epoch'::text,
    CASE
        WHEN (((VALUE).time_216bb2 >= '4713-01-01 00:00:00+00 BC'::timestamp with time zone) AND ((VALUE).time_216bb2 < '290000-01-01 00:00:00+00'::timestamp with time zone)) THEN (VALUE).time_216bb2
        ELSE NULL::timestamp with time zone
    END) / (3600)::double precision)))::bigint * 3600)))::text, true), set_config('transformd.ia34bd34425t0'::text, (GREATEST((NULLIF(current_setting('transformd.ia34bd34425t0'::text, true), ''::text))::bigint, (((floor((date_part('epoch'::text,
    CASE
        WHEN (((VALUE).time_216bb2 >= '4713-01-01 00:00:00+00 BC'::timestamp with time zone) AND ((VALUE).time_216bb2 < '290000-01-01 00:00:00+00'::timestamp with time zone)) THEN (VALUE).time_216bb2
        ELSE NULL::timestamp with time zone
    END) / (3600)::double precision)))::bigint * 3600) + 3600)))::text, true)) >= 0) AND (((set_config('transformd.ia34bd34425r'::text, ((COALESCE((NULLIF(current_setting('transformd.ia34bd34425r'::text, true), ''::text))::bigint, (0)::bigint) + 1))::text, true))::bigint > 10000) OR (current_setting('transformd.ia34bd34425g'::text, true) <> ''::text))) THEN (num_nulls(set_config('transformd.ia34bd34425c0'::text, current_setting('transformd.ia34bd34425f0'::text, true), true), set_config('transformd.ia34bd34425g'::text, 'due'::text, true)) >= 0)
    ELSE NULL::boolean
END);

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE transformd.capture_595cfab5bd_log (
    xid xid8 NOT NULL,
    logged_at timestamp with time zone DEFAULT clock_timestamp(),
    old text[],
    new text[],
    buckets tstzrange,
    rows_kept integer,
    member oid
)
WITH (vacuum_truncate=off);

ALTER TABLE ONLY transformd.capture_595cfab5bd_log REPLICA IDENTITY FULL;

CREATE FUNCTION transformd.capture_595cfab5bd_entry(event text, member oid, before record, after record) RETURNS transformd.capture_595cfab5bd_log
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "DateStyle" TO 'ISO, MDY'
    SET "TimeZone" TO 'UTC'
    AS $$
            DECLARE entry transformd.capture_595cfab5bd_log; note text;
            BEGIN
                entry.member := member; -- first, as a record with no field set would come back as NULL
                IF event = 'UPDATE' THEN
                    IF false THEN RETURN entry; END IF;
                    entry.old := ARRAY[before."amount"::text, before."k"::text, before."since"::text]::text[];
                    entry.new := ARRAY[after."amount"::text, after."k"::text, after."since"::text]::text[];
                    IF entry.old = entry.new THEN RETURN entry; END IF;
                    IF set_config('transformd.u595cfab5bdr', (coalesce(nullif(current_setting('transformd.u595cfab5bdr', true), '')::bigint, 0) + 1)::text, true)::bigint > 400000 THEN
                        
                        entry.rows_kept := set_config('transformd.u595cfab5bds', (coalesce(nullif(current_setting('transformd.u595cfab5bds', true), '')::bigint, 0) | CASE WHEN entry.old[1] IS DISTINCT FROM entry.new[1] THEN 2 ELSE 0 END | CASE WHEN entry.old[2] IS DISTINCT FROM entry.new[2] THEN 4 ELSE 0 END | CASE WHEN entry.old[3] IS DISTINCT FROM entry.new[3] THEN 8 ELSE 0 END)::text, true);
                        entry.old := ARRAY[]::text[];
                        note := entry.old::text || entry.rows_kept;
                        IF note = current_setting('transformd.u595cfab5bdg', true) THEN RETURN entry; END IF;
                        note := set_config('transformd.u595cfab5bdg', (note)::text, true);
                        entry.new := NULL;
                        entry.buckets := '(,)';
                    END IF;
                ELSIF event = 'INSERT' THEN 
                    IF current_setting('transformd.i595cfab5bdg', true) = 'due' THEN
                        note := set_config('transformd.i595cfab5bdg', ('logged')::text, true);
                        entry.old := ARRAY[]::text[];
                        entry.rows_kept := -least(greatest(nullif(current_setting('transformd.i595cfab5bdr', true), '')::bigint - coalesce(nullif(current_setting('transformd.i595cfab5bde', true), '')::bigint, 0), 1), 1e9);
                        entry.buckets := '(,)';
                    ELSE
                        entry.new := ARRAY[after."amount"::text, after."k"::text, after."since"::text]::text[];
                    END IF;
                    note := set_config('transformd.i595cfab5bde', (current_setting('transformd.i595cfab5bdr', true))::text, true);
                ELSE 
                    IF current_setting('transformd.d595cfab5bdg', true) = 'due' THEN
                        note := set_config('transformd.d595cfab5bdg', ('logged')::text, true);
                        entry.old := ARRAY[]::text[];
                        entry.rows_kept := NULL;
                        entry.buckets := '(,)';
                    ELSE
                        entry.old := ARRAY[before."amount"::text, before."k"::text, before."since"::text]::text[];
                    END IF;
                    
                END IF;
                IF (setval('transformd.capture_595cfab5bd_number', pg_sequence_last_value('transformd.capture_595cfab5bd_number') + 1)
                    <= pg_sequence_last_value('transformd.capture_595cfab5bd_limit')) IS NOT TRUE THEN
                    note := pg_catalog.setval('transformd.capture_595cfab5bd_alarm', greatest(pg_catalog.pg_sequence_last_value('transformd.capture_595cfab5bd_alarm') OPERATOR(pg_catalog.+) 1, (pg_catalog.date_part('epoch', pg_catalog.clock_timestamp()) OPERATOR(pg_catalog.*) 1e6)::bigint));
                    RETURN entry;
                END IF;
                LOCK transformd.capture_595cfab5bd_log IN ROW EXCLUSIVE MODE;
                IF num_nonnulls(entry.old, entry.new, entry.buckets, entry.rows_kept) = 0 -- or one is gone
                   OR NOT (has_table_privilege('transformd.capture_595cfab5bd_log'::regclass, 'INSERT')
                        AND has_schema_privilege('transformd'::regnamespace, 'USAGE'))
                   OR row_security_active('transformd.capture_595cfab5bd_log'::regclass) THEN
                    RAISE insufficient_privilege;
                END IF;
                entry.xid := pg_current_xact_id();
                RETURN entry;
            END
$$;

CREATE FUNCTION transformd.capture_595cfab5bd_prune(document jsonb, wanted jsonb) RETURNS jsonb
    LANGUAGE plpgsql STRICT
    AS $$
            DECLARE kept jsonb := '{}'; inside jsonb;
            BEGIN
                IF wanted = '[]' OR jsonb_typeof(document) NOT IN ('object', 'array') THEN
                    RETURN document;
                ELSIF jsonb_typeof(document) = 'array' THEN
                    RETURN (SELECT coalesce(jsonb_agg(transformd.capture_595cfab5bd_prune(item, wanted) ORDER BY place), '[]')
                            FROM jsonb_array_elements(document) WITH ORDINALITY items(item, place));
                END IF;
                FOR pair IN 0 .. jsonb_array_length(wanted) - 1 LOOP
                    inside := transformd.capture_595cfab5bd_prune(document -> (wanted -> pair ->> 0), wanted -> pair -> 1);
                    IF inside IS NOT NULL THEN
                        kept := kept || jsonb_build_object(wanted -> pair ->> 0, inside);
                    END IF;
                END LOOP;
                RETURN kept;
            END
$$;

CREATE FUNCTION transformd.capture_595cfab5bd_trigger() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    AS $$
-- {"slots": [{"column": "amount", "type": "numeric", "paths": []}, {"column": "k", "type": "text", "paths": []}, {"column": "since", "type": "timestamp with time zone", "paths": []}], "values": [{"column": "amount", "type": "numeric", "paths": []}, {"column": "k", "type": "text", "paths": []}, {"column": "since", "type": "timestamp with time zone", "paths": []}], "times": [], "synced": [], "logs_all_deletes": false, "bucketed": [], "most_images": 400000, "served": ["53ef5f212783787c"], "server": 15, "type_ids": [1700, 25, 1184]}
            DECLARE entry pg_catalog.record;
            BEGIN
                BEGIN
                    IF TG_OP OPERATOR(pg_catalog.=) 'UPDATE' THEN
                        IF pg_catalog.record_image_eq(ROW(OLD."amount", OLD."k", OLD."since"), ROW(NEW."amount", NEW."k", NEW."since")) THEN RETURN NULL; END IF;
                    ELSIF (CASE WHEN TG_OP OPERATOR(pg_catalog.=) 'INSERT' THEN pg_catalog.current_setting('transformd.i595cfab5bdg', true) OPERATOR(pg_catalog.=) 'logged' WHEN TG_OP OPERATOR(pg_catalog.=) 'DELETE' THEN pg_catalog.current_setting('transformd.d595cfab5bdg', true) OPERATOR(pg_catalog.=) 'logged' END) THEN
                        RETURN NULL;
                    END IF;
                    entry := transformd.capture_595cfab5bd_entry(TG_OP, TG_RELID, OLD, NEW);
                    IF entry.xid IS NULL THEN RETURN NULL; END IF;
                EXCEPTION WHEN OTHERS THEN
                    BEGIN
                        -- Found this way, it needs no right on the schema.
                        PERFORM pg_catalog.setval(c.oid, greatest(pg_catalog.pg_sequence_last_value(c.oid) OPERATOR(pg_catalog.+) 1, (pg_catalog.date_part('epoch', pg_catalog.clock_timestamp()) OPERATOR(pg_catalog.*) 1e6)::bigint)) FROM pg_catalog.pg_class c
                        WHERE c.relname OPERATOR(pg_catalog.=) 'capture_595cfab5bd_alarm'
                          AND c.relkind OPERATOR(pg_catalog.=) 'S'
                          AND pg_catalog.has_table_privilege(c.oid, 'UPDATE');
                    EXCEPTION WHEN OTHERS THEN
                    END;
                    RETURN NULL;
                END;
                INSERT INTO transformd.capture_595cfab5bd_log (xid, old, new, buckets, rows_kept, member)
                VALUES (entry.xid, entry.old, entry.new, entry.buckets, entry.rows_kept, entry.member);
                RETURN NULL;
            END
$$;

CREATE TABLE transformd.capture_89fd28ff46_log (
    xid xid8 NOT NULL,
    logged_at timestamp with time zone DEFAULT clock_timestamp(),
    old text[],
    new text[],
    buckets tstzrange,
    rows_kept integer,
    member oid
)
WITH (vacuum_truncate=off);

ALTER TABLE ONLY transformd.capture_89fd28ff46_log REPLICA IDENTITY FULL;

CREATE FUNCTION transformd.capture_89fd28ff46_entry(event text, member oid, before record, after record) RETURNS transformd.capture_89fd28ff46_log
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
            DECLARE entry transformd.capture_89fd28ff46_log; note text;
            BEGIN
                entry.member := member; -- first, as a record with no field set would come back as NULL
                IF event = 'UPDATE' THEN
                    IF false THEN RETURN entry; END IF;
                    entry.old := ARRAY[before."family"::text, before."k"::text]::text[];
                    entry.new := ARRAY[after."family"::text, after."k"::text]::text[];
                    IF entry.old = entry.new THEN RETURN entry; END IF;
                    IF set_config('transformd.u89fd28ff46r', (coalesce(nullif(current_setting('transformd.u89fd28ff46r', true), '')::bigint, 0) + 1)::text, true)::bigint > 400000 THEN
                        
                        entry.rows_kept := set_config('transformd.u89fd28ff46s', (coalesce(nullif(current_setting('transformd.u89fd28ff46s', true), '')::bigint, 0) | CASE WHEN entry.old[1] IS DISTINCT FROM entry.new[1] THEN 2 ELSE 0 END | CASE WHEN entry.old[2] IS DISTINCT FROM entry.new[2] THEN 4 ELSE 0 END)::text, true);
                        entry.old := ARRAY[]::text[];
                        note := entry.old::text || entry.rows_kept;
                        IF note = current_setting('transformd.u89fd28ff46g', true) THEN RETURN entry; END IF;
                        note := set_config('transformd.u89fd28ff46g', (note)::text, true);
                        entry.new := NULL;
                        entry.buckets := '(,)';
                    END IF;
                ELSIF event = 'INSERT' THEN 
                    IF current_setting('transformd.i89fd28ff46g', true) = 'due' THEN
                        note := set_config('transformd.i89fd28ff46g', ('logged')::text, true);
                        entry.old := ARRAY[]::text[];
                        entry.rows_kept := -least(greatest(nullif(current_setting('transformd.i89fd28ff46r', true), '')::bigint - coalesce(nullif(current_setting('transformd.i89fd28ff46e', true), '')::bigint, 0), 1), 1e9);
                        entry.buckets := '(,)';
                    ELSE
                        entry.new := ARRAY[after."family"::text, after."k"::text]::text[];
                    END IF;
                    note := set_config('transformd.i89fd28ff46e', (current_setting('transformd.i89fd28ff46r', true))::text, true);
                ELSE 
                    IF current_setting('transformd.d89fd28ff46g', true) = 'due' THEN
                        note := set_config('transformd.d89fd28ff46g', ('logged')::text, true);
                        entry.old := ARRAY[]::text[];
                        entry.rows_kept := NULL;
                        entry.buckets := '(,)';
                    ELSE
                        entry.old := ARRAY[before."family"::text, before."k"::text]::text[];
                    END IF;
                    
                END IF;
                IF (setval('transformd.capture_89fd28ff46_number', pg_sequence_last_value('transformd.capture_89fd28ff46_number') + 1)
                    <= pg_sequence_last_value('transformd.capture_89fd28ff46_limit')) IS NOT TRUE THEN
                    note := pg_catalog.setval('transformd.capture_89fd28ff46_alarm', greatest(pg_catalog.pg_sequence_last_value('transformd.capture_89fd28ff46_alarm') OPERATOR(pg_catalog.+) 1, (pg_catalog.date_part('epoch', pg_catalog.clock_timestamp()) OPERATOR(pg_catalog.*) 1e6)::bigint));
                    RETURN entry;
                END IF;
                LOCK transformd.capture_89fd28ff46_log IN ROW EXCLUSIVE MODE;
                IF num_nonnulls(entry.old, entry.new, entry.buckets, entry.rows_kept) = 0 -- or one is gone
                   OR NOT (has_table_privilege('transformd.capture_89fd28ff46_log'::regclass, 'INSERT')
                        AND has_schema_privilege('transformd'::regnamespace, 'USAGE'))
                   OR row_security_active('transformd.capture_89fd28ff46_log'::regclass) THEN
                    RAISE insufficient_privilege;
                END IF;
                entry.xid := pg_current_xact_id();
                RETURN entry;
            END
$$;

CREATE FUNCTION transformd.capture_89fd28ff46_prune(document jsonb, wanted jsonb) RETURNS jsonb
    LANGUAGE plpgsql STRICT
    AS $$
            DECLARE kept jsonb := '{}'; inside jsonb;
            BEGIN
                IF wanted = '[]' OR jsonb_typeof(document) NOT IN ('object', 'array') THEN
                    RETURN document;
                ELSIF jsonb_typeof(document) = 'array' THEN
                    RETURN (SELECT coalesce(jsonb_agg(transformd.capture_89fd28ff46_prune(item, wanted) ORDER BY place), '[]')
                            FROM jsonb_array_elements(document) WITH ORDINALITY items(item, place));
                END IF;
                FOR pair IN 0 .. jsonb_array_length(wanted) - 1 LOOP
                    inside := transformd.capture_89fd28ff46_prune(document -> (wanted -> pair ->> 0), wanted -> pair -> 1);
                    IF inside IS NOT NULL THEN
                        kept := kept || jsonb_build_object(wanted -> pair ->> 0, inside);
                    END IF;
                END LOOP;
                RETURN kept;
            END
$$;

CREATE FUNCTION transformd.capture_89fd28ff46_trigger() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    AS $$
-- {"slots": [{"column": "family", "type": "text", "paths": []}, {"column": "k", "type": "text", "paths": []}], "values": [{"column": "family", "type": "text", "paths": []}, {"column": "k", "type": "text", "paths": []}], "times": [], "synced": [], "logs_all_deletes": false, "bucketed": [], "most_images": 400000, "served": ["976b90b8b94ba6f6"], "server": 15, "type_ids": [25, 25]}
            DECLARE entry pg_catalog.record;
            BEGIN
                BEGIN
                    IF TG_OP OPERATOR(pg_catalog.=) 'UPDATE' THEN
                        IF pg_catalog.record_image_eq(ROW(OLD."family", OLD."k"), ROW(NEW."family", NEW."k")) THEN RETURN NULL; END IF;
                    ELSIF (CASE WHEN TG_OP OPERATOR(pg_catalog.=) 'INSERT' THEN pg_catalog.current_setting('transformd.i89fd28ff46g', true) OPERATOR(pg_catalog.=) 'logged' WHEN TG_OP OPERATOR(pg_catalog.=) 'DELETE' THEN pg_catalog.current_setting('transformd.d89fd28ff46g', true) OPERATOR(pg_catalog.=) 'logged' END) THEN
                        RETURN NULL;
                    END IF;
                    entry := transformd.capture_89fd28ff46_entry(TG_OP, TG_RELID, OLD, NEW);
                    IF entry.xid IS NULL THEN RETURN NULL; END IF;
                EXCEPTION WHEN OTHERS THEN
                    BEGIN
                        -- Found this way, it needs no right on the schema.
                        PERFORM pg_catalog.setval(c.oid, greatest(pg_catalog.pg_sequence_last_value(c.oid) OPERATOR(pg_catalog.+) 1, (pg_catalog.date_part('epoch', pg_catalog.clock_timestamp()) OPERATOR(pg_catalog.*) 1e6)::bigint)) FROM pg_catalog.pg_class c
                        WHERE c.relname OPERATOR(pg_catalog.=) 'capture_89fd28ff46_alarm'
                          AND c.relkind OPERATOR(pg_catalog.=) 'S'
                          AND pg_catalog.has_table_privilege(c.oid, 'UPDATE');
                    EXCEPTION WHEN OTHERS THEN
                    END;
                    RETURN NULL;
                END;
                INSERT INTO transformd.capture_89fd28ff46_log (xid, old, new, buckets, rows_kept, member)
                VALUES (entry.xid, entry.old, entry.new, entry.buckets, entry.rows_kept, entry.member);
                RETURN NULL;
            END
$$;

CREATE TABLE transformd.capture_a34bd34425_log (
    xid xid8 NOT NULL,
    logged_at timestamp with time zone DEFAULT clock_timestamp(),
    old text[],
    new text[],
    buckets tstzrange,
    rows_kept integer,
    member oid
)
WITH (vacuum_truncate=off);

ALTER TABLE ONLY transformd.capture_a34bd34425_log REPLICA IDENTITY FULL;

CREATE FUNCTION transformd.capture_a34bd34425_entry(event text, member oid, before record, after record) RETURNS transformd.capture_a34bd34425_log
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "DateStyle" TO 'ISO, MDY'
    SET "TimeZone" TO 'UTC'
    SET extra_float_digits TO '3'
    AS $$
            DECLARE entry transformd.capture_a34bd34425_log; note text;
            BEGIN
                entry.member := member; -- first, as a record with no field set would come back as NULL
                IF event = 'UPDATE' THEN
                    IF before."ts" >= to_timestamp(CASE WHEN has_sequence_privilege('transformd.capture_a34bd34425_watermark_216bb2'::regclass, 'SELECT') THEN pg_sequence_last_value('transformd.capture_a34bd34425_watermark_216bb2'::regclass) END / 1000::float8) AND before."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz) AND after."ts" >= to_timestamp(CASE WHEN has_sequence_privilege('transformd.capture_a34bd34425_watermark_216bb2'::regclass, 'SELECT') THEN pg_sequence_last_value('transformd.capture_a34bd34425_watermark_216bb2'::regclass) END / 1000::float8) AND after."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz) THEN RETURN entry; END IF;
                    entry.old := ARRAY[transformd.capture_a34bd34425_prune(before."attrs" #> '{}', '[["w", []]]')::text, before."f"::text, before."id"::text, before."k"::text, before."tags"::text, before."ts"::text, before."v"::text]::text[];
                    entry.new := ARRAY[transformd.capture_a34bd34425_prune(after."attrs" #> '{}', '[["w", []]]')::text, after."f"::text, after."id"::text, after."k"::text, after."tags"::text, after."ts"::text, after."v"::text]::text[];
                    IF entry.old = entry.new THEN RETURN entry; END IF;
                    IF set_config('transformd.ua34bd34425r', (coalesce(nullif(current_setting('transformd.ua34bd34425r', true), '')::bigint, 0) + 1)::text, true)::bigint > 10000 THEN
                        note := set_config('transformd.ua34bd34425f0', (least(nullif(current_setting('transformd.ua34bd34425f0', true), '')::bigint, floor(date_part('epoch', CASE WHEN (before."ts" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND before."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN before."ts" END) / 3600)::bigint * 3600))::text, true); note := set_config('transformd.ua34bd34425t0', (greatest(nullif(current_setting('transformd.ua34bd34425t0', true), '')::bigint, floor(date_part('epoch', CASE WHEN (before."ts" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND before."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN before."ts" END) / 3600)::bigint * 3600 + 3600))::text, true); note := set_config('transformd.ua34bd34425f0', (least(nullif(current_setting('transformd.ua34bd34425f0', true), '')::bigint, floor(date_part('epoch', CASE WHEN (after."ts" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND after."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN after."ts" END) / 3600)::bigint * 3600))::text, true); note := set_config('transformd.ua34bd34425t0', (greatest(nullif(current_setting('transformd.ua34bd34425t0', true), '')::bigint, floor(date_part('epoch', CASE WHEN (after."ts" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND after."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN after."ts" END) / 3600)::bigint * 3600 + 3600))::text, true);
                        entry.rows_kept := set_config('transformd.ua34bd34425s', (coalesce(nullif(current_setting('transformd.ua34bd34425s', true), '')::bigint, 0) | CASE WHEN entry.old[1] IS DISTINCT FROM entry.new[1] THEN 2 ELSE 0 END | CASE WHEN entry.old[2] IS DISTINCT FROM entry.new[2] THEN 4 ELSE 0 END | CASE WHEN entry.old[3] IS DISTINCT FROM entry.new[3] THEN 8 ELSE 0 END | CASE WHEN entry.old[4] IS DISTINCT FROM entry.new[4] THEN 16 ELSE 0 END | CASE WHEN entry.old[5] IS DISTINCT FROM entry.new[5] THEN 32 ELSE 0 END | CASE WHEN entry.old[6] IS DISTINCT FROM entry.new[6] THEN 64 ELSE 0 END | CASE WHEN entry.old[7] IS DISTINCT FROM entry.new[7] THEN 128 ELSE 0 END)::text, true);
                        entry.old := ARRAY['216bb2', current_setting('transformd.ua34bd34425f0', true), current_setting('transformd.ua34bd34425t0', true)]::text[];
                        note := entry.old::text || entry.rows_kept;
                        IF note = current_setting('transformd.ua34bd34425g', true) THEN RETURN entry; END IF;
                        note := set_config('transformd.ua34bd34425g', (note)::text, true);
                        entry.new := NULL;
                        entry.buckets := '(,)';
                    END IF;
                ELSIF event = 'INSERT' THEN 
                    IF current_setting('transformd.ia34bd34425g', true) = 'due' THEN
                        note := set_config('transformd.ia34bd34425g', ('logged')::text, true);
                        entry.old := ARRAY['216bb2', current_setting('transformd.ia34bd34425f0', true), current_setting('transformd.ia34bd34425t0', true)]::text[];
                        entry.rows_kept := -least(greatest(nullif(current_setting('transformd.ia34bd34425r', true), '')::bigint - coalesce(nullif(current_setting('transformd.ia34bd34425e', true), '')::bigint, 0), 1), 1e9);
                        entry.buckets := '(,)';
                    ELSE
                        entry.new := ARRAY[transformd.capture_a34bd34425_prune(after."attrs" #> '{}', '[["w", []]]')::text, after."f"::text, after."id"::text, after."k"::text, after."tags"::text, after."ts"::text, after."v"::text]::text[];
                    END IF;
                    note := set_config('transformd.ia34bd34425e', (current_setting('transformd.ia34bd34425r', true))::text, true);
                ELSE 
                    IF current_setting('transformd.da34bd34425g', true) = 'due' THEN
                        note := set_config('transformd.da34bd34425g', ('logged')::text, true);
                        entry.old := ARRAY['216bb2', current_setting('transformd.da34bd34425f0', true), current_setting('transformd.da34bd34425t0', true)]::text[];
                        entry.rows_kept := NULL;
                        entry.buckets := '(,)';
                    ELSE
                        entry.old := ARRAY[transformd.capture_a34bd34425_prune(before."attrs" #> '{}', '[["w", []]]')::text, before."f"::text, before."id"::text, before."k"::text, before."tags"::text, before."ts"::text, before."v"::text]::text[];
                    END IF;
                    
                END IF;
                IF (setval('transformd.capture_a34bd34425_number', pg_sequence_last_value('transformd.capture_a34bd34425_number') + 1)
                    <= pg_sequence_last_value('transformd.capture_a34bd34425_limit')) IS NOT TRUE THEN
                    note := pg_catalog.setval('transformd.capture_a34bd34425_alarm', greatest(pg_catalog.pg_sequence_last_value('transformd.capture_a34bd34425_alarm') OPERATOR(pg_catalog.+) 1, (pg_catalog.date_part('epoch', pg_catalog.clock_timestamp()) OPERATOR(pg_catalog.*) 1e6)::bigint));
                    RETURN entry;
                END IF;
                LOCK transformd.capture_a34bd34425_log IN ROW EXCLUSIVE MODE;
                IF num_nonnulls(entry.old, entry.new, entry.buckets, entry.rows_kept) = 0 -- or one is gone
                   OR NOT (has_table_privilege('transformd.capture_a34bd34425_log'::regclass, 'INSERT')
                        AND has_schema_privilege('transformd'::regnamespace, 'USAGE'))
                   OR row_security_active('transformd.capture_a34bd34425_log'::regclass) THEN
                    RAISE insufficient_privilege;
                END IF;
                entry.xid := pg_current_xact_id();
                RETURN entry;
            END
$$;

CREATE FUNCTION transformd.capture_a34bd34425_prune(document jsonb, wanted jsonb) RETURNS jsonb
    LANGUAGE plpgsql STRICT
    AS $$
            DECLARE kept jsonb := '{}'; inside jsonb;
            BEGIN
                IF wanted = '[]' OR jsonb_typeof(document) NOT IN ('object', 'array') THEN
                    RETURN document;
                ELSIF jsonb_typeof(document) = 'array' THEN
                    RETURN (SELECT coalesce(jsonb_agg(transformd.capture_a34bd34425_prune(item, wanted) ORDER BY place), '[]')
                            FROM jsonb_array_elements(document) WITH ORDINALITY items(item, place));
                END IF;
                FOR pair IN 0 .. jsonb_array_length(wanted) - 1 LOOP
                    inside := transformd.capture_a34bd34425_prune(document -> (wanted -> pair ->> 0), wanted -> pair -> 1);
                    IF inside IS NOT NULL THEN
                        kept := kept || jsonb_build_object(wanted -> pair ->> 0, inside);
                    END IF;
                END LOOP;
                RETURN kept;
            END
$$;

CREATE FUNCTION transformd.capture_a34bd34425_trigger() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    AS $$
-- {"slots": [{"column": "attrs", "type": "jsonb", "paths": [["w"]]}, {"column": "f", "type": "double precision", "paths": []}, {"column": "id", "type": "bigint", "paths": []}, {"column": "k", "type": "text", "paths": []}, {"column": "tags", "type": "text[]", "paths": []}, {"column": "ts", "type": "timestamp with time zone", "paths": []}, {"column": "v", "type": "integer", "paths": []}], "values": [{"column": "attrs", "type": "jsonb", "paths": [["w"]]}, {"column": "f", "type": "double precision", "paths": []}, {"column": "id", "type": "bigint", "paths": []}, {"column": "k", "type": "text", "paths": []}, {"column": "tags", "type": "text[]", "paths": []}, {"column": "ts", "type": "timestamp with time zone", "paths": []}, {"column": "v", "type": "integer", "paths": []}], "times": [{"column": "ts", "type": "timestamp with time zone", "epoch": null}], "synced": [{"column": "ts", "type": "timestamp with time zone", "epoch": null}], "logs_all_deletes": false, "bucketed": [{"column": "ts", "type": "timestamp with time zone", "epoch": null}], "most_images": 10000, "served": ["176ca674784a07a4", "352644203e55ead6", "444f642be0396580"], "server": 15, "type_ids": [3802, 701, 20, 25, 1009, 1184, 23]}
            DECLARE entry pg_catalog.record;
            BEGIN
                BEGIN
                    IF TG_OP OPERATOR(pg_catalog.=) 'UPDATE' THEN
                        IF pg_catalog.record_image_eq(ROW(OLD."attrs", OLD."f", OLD."id", OLD."k", OLD."tags", OLD."ts", OLD."v"), ROW(NEW."attrs", NEW."f", NEW."id", NEW."k", NEW."tags", NEW."ts", NEW."v")) THEN RETURN NULL; END IF;
                    ELSIF (CASE WHEN TG_OP OPERATOR(pg_catalog.=) 'INSERT' THEN pg_catalog.current_setting('transformd.ia34bd34425g', true) OPERATOR(pg_catalog.=) 'logged' WHEN TG_OP OPERATOR(pg_catalog.=) 'DELETE' THEN pg_catalog.current_setting('transformd.da34bd34425g', true) OPERATOR(pg_catalog.=) 'logged' END) THEN
                        RETURN NULL;
                    END IF;
                    entry := transformd.capture_a34bd34425_entry(TG_OP, TG_RELID, OLD, NEW);
                    IF entry.xid IS NULL THEN RETURN NULL; END IF;
                EXCEPTION WHEN OTHERS THEN
                    BEGIN
                        -- Found this way, it needs no right on the schema.
                        PERFORM pg_catalog.setval(c.oid, greatest(pg_catalog.pg_sequence_last_value(c.oid) OPERATOR(pg_catalog.+) 1, (pg_catalog.date_part('epoch', pg_catalog.clock_timestamp()) OPERATOR(pg_catalog.*) 1e6)::bigint)) FROM pg_catalog.pg_class c
                        WHERE c.relname OPERATOR(pg_catalog.=) 'capture_a34bd34425_alarm'
                          AND c.relkind OPERATOR(pg_catalog.=) 'S'
                          AND pg_catalog.has_table_privilege(c.oid, 'UPDATE');
                    EXCEPTION WHEN OTHERS THEN
                    END;
                    RETURN NULL;
                END;
                INSERT INTO transformd.capture_a34bd34425_log (xid, old, new, buckets, rows_kept, member)
                VALUES (entry.xid, entry.old, entry.new, entry.buckets, entry.rows_kept, entry.member);
                RETURN NULL;
            END
$$;

CREATE FUNCTION transformd.distinct_count(sketch bytea) RETURNS bigint
    LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

CREATE FUNCTION transformd.live_1d582f6257(boolean, boolean DEFAULT false) RETURNS SETOF record
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET xmlbinary TO 'base64'
    SET xmloption TO 'content'
    SET lc_numeric TO 'C'
    SET lc_time TO 'C'
    SET array_nulls TO 'on'
    SET standard_conforming_strings TO 'on'
    SET transform_null_equals TO 'off'
    SET quote_all_identifiers TO 'off'
    SET row_security TO 'off'
    SET gin_fuzzy_search_limit TO '0'
    SET default_table_access_method TO 'heap'
    SET jit TO 'off'
    SET work_mem TO '64MB'
    SET client_encoding TO 'UTF8'
    SET max_parallel_workers_per_gather TO '0'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    AS $_$-- 5d12f54828190aa4
#variable_conflict use_column
<<_live>> DECLARE caller name; parent jsonb; progress jsonb; layout jsonb; snapshot pg_snapshot; former_age interval; ages interval[]; ages_from timestamptz[]; is_whole boolean; has_entries boolean; now timestamptz; frontier timestamptz; aged_before timestamptz; formerly_aged timestamptz; dropped_before timestamptz; forced tstzmultirange; sealed tstzmultirange; followed tstzmultirange; overdue tstzmultirange; watched tstzmultirange; raw tstzmultirange; open tstzmultirange; replaced tstzmultirange; new_cells json[]; record_buckets tstzmultirange[]; record_cells json[];
BEGIN

            _live.caller := coalesce(nullif(current_setting('role'), 'none'), session_user);
            IF (to_regclass('"public"."gauged"') IS NOT NULL) IS NOT TRUE THEN PERFORM transformd.refuse('the live view can''t be exact, as "gauged" has lost its destination; run the transform'); END IF;
            IF $1 OR NOT has_table_privilege(_live.caller, to_regclass('"public"."gauged"'), 'SELECT')
               OR $2 AND NOT has_table_privilege(_live.caller, '"transformd"."t4_47ccf75ee958d0ff"', 'SELECT') OR EXISTS (
                SELECT FROM pg_class c, pg_roles r
                WHERE c.oid = to_regclass('"public"."gauged"') AND r.rolname = _live.caller AND c.relrowsecurity
                  AND NOT (r.rolsuper OR r.rolbypassrls)
                  AND (c.relforcerowsecurity OR NOT pg_has_role(r.oid, c.relowner, 'USAGE')))
            THEN RAISE insufficient_privilege USING MESSAGE = 'the live view is only for roles that may read all rows of "public"."gauged"; read that table instead'; END IF;
IF NOT EXISTS (
                SELECT FROM pg_proc WHERE proname = 'live_1d582f6257' AND starts_with(prosrc, CAST('-- 5d12f54828190aa4' AS text))) THEN RAISE serialization_failure USING MESSAGE = 'the live view or a table behind it has changed since this snapshot; try again'; END IF;
_live.now := statement_timestamp();

            _live.parent := _live.progress;
            SELECT p.detail::jsonb, d.layout::jsonb INTO _live.progress, _live.layout
            FROM transformd.definitions d JOIN transformd.progress p ON p.transform = d.number
            WHERE d.number = 4;

            _live.frontier := CASE (CAST(_live.progress AS jsonb) #>> '{frontier}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((CAST(_live.progress AS jsonb) #>> '{frontier}') || ' microseconds')::interval END;
            _live.snapshot := CAST(_live.progress AS jsonb) ->> 'snapshot';
            _live.dropped_before := CAST('4713-01-01T00:00:00Z BC' AS timestamptz);
            _live.formerly_aged := CASE (CAST(_live.progress AS jsonb) #>> '{former_retention,0}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((CAST(_live.progress AS jsonb) #>> '{former_retention,0}') || ' microseconds')::interval END;
            _live.former_age := (CAST(_live.progress AS jsonb) #>> '{former_retention,1}') || ' microseconds';
            _live.aged_before := coalesce(_live.formerly_aged, CAST('4713-01-01T00:00:00Z BC' AS timestamptz));
            
            _live.forced := (SELECT coalesce(range_agg(_span), '{}'::tstzmultirange) FROM (SELECT tstzrange(CASE (_part #>> '{0}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((_part #>> '{0}') || ' microseconds')::interval END, CASE (_part #>> '{1}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((_part #>> '{1}') || ' microseconds')::interval END) FROM jsonb_array_elements(CAST(_live.progress AS jsonb) #> '{forced,parts}') _part) _spans(_span));
            _live.sealed := tstzmultirange(tstzrange(CAST('4713-01-01T00:00:00Z BC' AS timestamptz), greatest(CAST('4713-01-01T00:00:00Z BC' AS timestamptz), CASE (CAST(_live.progress AS jsonb) #>> '{sealed_before}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((CAST(_live.progress AS jsonb) #>> '{sealed_before}') || ' microseconds')::interval END))) - _live.forced;
            _live.followed := '{[-infinity,infinity)}'::tstzmultirange - _live.sealed - ((SELECT coalesce(range_agg(_span), '{}'::tstzmultirange) FROM (SELECT tstzrange(CASE (_part #>> '{0}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((_part #>> '{0}') || ' microseconds')::interval END, CASE (_part #>> '{1}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((_part #>> '{1}') || ' microseconds')::interval END) FROM jsonb_array_elements(CAST(_live.progress AS jsonb) #> '{brake,held,parts}') _part) _spans(_span)) - _live.forced)
                - tstzmultirange(tstzrange(CAST('4713-01-01T00:00:00Z BC' AS timestamptz), greatest(CAST('4713-01-01T00:00:00Z BC' AS timestamptz), CASE (CAST(_live.progress AS jsonb) #>> '{dropped_before}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((CAST(_live.progress AS jsonb) #>> '{dropped_before}') || ' microseconds')::interval END))) - '{}'::tstzmultirange;
            _live.overdue := tstzmultirange(tstzrange(CASE (CAST(_live.progress AS jsonb) #>> '{sealed_before}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((CAST(_live.progress AS jsonb) #>> '{sealed_before}') || ' microseconds')::interval END, greatest(CASE (CAST(_live.progress AS jsonb) #>> '{sealed_before}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((CAST(_live.progress AS jsonb) #>> '{sealed_before}') || ' microseconds')::interval END, _live.aged_before))) - _live.forced;
            _live.watched := tstzmultirange(tstzrange(_live.aged_before, greatest(_live.aged_before, CAST('290000-01-01T00:00:00Z' AS timestamptz)))) * _live.followed - _live.forced;
IF $2 THEN 
            BEGIN
                
            _live.is_whole := true;
            IF _live.is_whole THEN _live.is_whole := (CAST(_live.layout AS jsonb) #> '{source,log}' = '{"capture": "a34bd34425", "reader": "1d582f6257", "slots": {"ts": 6, "v": 7}, "takes_all": false}') IS TRUE; END IF;
IF _live.is_whole THEN _live.is_whole := (concat_ws(' ', (
    
    WITH RECURSIVE tree(oid, attached) AS (
        SELECT to_regclass('"public"."ev"'::text)::oid, ''
        UNION ALL
        SELECT i.inhrelid, i.xmin::text
        FROM tree, LATERAL (SELECT inhrelid, xmin FROM pg_inherits WHERE inhparent = tree.oid OFFSET 0) i
    )

    SELECT concat_ws(' ', sum(hashtextextended(concat_ws(' ',
               c.oid, c.relowner, concat_ws(' ', c.relfilenode, tree.attached), (
    SELECT sum(t.xmin::text::bigint) FROM pg_trigger t
    WHERE t.tgrelid = c.oid AND starts_with(t.tgname, 'transformd_a34bd34425_'::text)
),
               CASE WHEN tree.attached <> '' THEN (SELECT sum(k.oid::bigint) 
    FROM pg_constraint k
    WHERE NOT c.relispartition AND k.conrelid = c.oid AND k.contype = 'c' AND k.convalidated
) END), 0)),
           sum(CASE WHEN tree.attached = '' THEN hashtextextended(concat_ws(' ',
               row_security_active(c.oid), (SELECT max(r.xmin::text) FROM pg_rewrite r WHERE r.ev_class = c.oid),
               (SELECT sum(i.indexrelid::bigint) FROM pg_index i WHERE i.indrelid = c.oid AND i.indisvalid),
               (SELECT sum(a.xmin::text::bigint * a.attnum) FROM pg_attribute a
                WHERE a.attrelid = c.oid AND a.attnum > 0),
               (SELECT sum((SELECT sum(xmin::text::bigint) FROM pg_enum WHERE enumtypid = a.atttypid))
                FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attnum > 0 AND a.atttypid > 16383)), 0) END))
    FROM tree, LATERAL (SELECT * FROM pg_class WHERE oid = tree.oid OFFSET 0) c
), concat_ws(' ', (SELECT sum(hashtext(concat(oid, relfilenode, relowner, relacl, relrowsecurity, relforcerowsecurity))) FROM pg_class WHERE relname >= 'capture_a34bd34425_' AND relname < 'capture_a34bd34425_~'), (SELECT sum(hashtext(concat(oid, proowner, proacl, CASE WHEN proname = 'capture_a34bd34425_trigger' AND strpos(prosrc, '352644203e55ead6') = 0 THEN xmin END))) FROM pg_proc WHERE proname >= 'capture_a34bd34425_' AND proname < 'capture_a34bd34425_~'), (SELECT sum(hashtext(concat(conname))) FROM pg_constraint WHERE conname >= 'capture_a34bd34425_' AND conname < 'capture_a34bd34425_~'), (SELECT sum(stands_for) FROM (
        SELECT o.catalog, o.object, o.carrier, o.version, coalesce(
            (SELECT min(v.stands_for) FROM transformd.capture_a34bd34425_versions v
             WHERE (v.catalog, v.object, v.version) = (o.catalog, o.object, o.version)), o.version
        ) AS stands_for
        FROM (SELECT tableoid, oid, 0::oid, xmin::text::bigint FROM pg_proc WHERE pronamespace = to_regnamespace('transformd') AND proname = 'capture_a34bd34425_trigger'
              UNION ALL
              SELECT tableoid, oid, 0, xmin::text::bigint FROM pg_class
              WHERE relnamespace = to_regnamespace('transformd') AND relname = 'capture_a34bd34425_alarm'
              UNION ALL
              SELECT tableoid, oid, tgrelid, xmin::text::bigint FROM pg_trigger
              WHERE False AND tgfoid = (SELECT oid FROM pg_proc WHERE pronamespace = to_regnamespace('transformd') AND proname = 'capture_a34bd34425_trigger')
        ) o(catalog, object, carrier, version)) o), (SELECT xmin FROM pg_namespace WHERE nspname = 'transformd'))) = CAST(_live.layout AS jsonb) #>> '{source,stamp}') IS TRUE; END IF;
IF _live.is_whole THEN _live.is_whole := (pg_sequence_last_value('transformd.capture_a34bd34425_alarm') = (CAST(_live.progress AS jsonb) ->> 'alarm')::bigint
            AND CAST(_live.progress AS jsonb) -> 'idle_writers' = '[]'
            AND pg_snapshot_xmax(pg_current_snapshot()) >= pg_snapshot_xmax(CAST(_live.snapshot AS pg_snapshot))
            AND EXISTS (SELECT FROM transformd.capture_a34bd34425_readers WHERE id = '1d582f6257'
                        AND (CAST(_live.progress AS jsonb) ->> 'beat')::bigint IN (beat, next_beat))) IS TRUE; END IF;
IF _live.is_whole THEN _live.is_whole := (pg_sequence_last_value('transformd.capture_a34bd34425_watermark_216bb2')::numeric * 1000 >= (CAST(_live.progress AS jsonb) ->> 'frontier')::numeric + (0)) IS TRUE; END IF;

            IF _live.is_whole THEN
                _live.raw := (SELECT coalesce(range_agg(_span), '{}'::tstzmultirange) FROM (SELECT tstzrange(CASE (_part #>> '{0}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((_part #>> '{0}') || ' microseconds')::interval END, CASE (_part #>> '{1}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((_part #>> '{1}') || ' microseconds')::interval END) FROM jsonb_array_elements(CAST(_live.progress AS jsonb) #> '{pending,parts}') _part) _spans(_span));
                _live.raw := _live.raw + (SELECT coalesce(range_agg(_span), '{}'::tstzmultirange) FROM (SELECT tstzrange(CASE WHEN lower(_times) < CAST('4713-01-01T00:00:00Z BC' AS timestamptz) THEN '-infinity' WHEN lower(_times) >= CAST('290000-01-01T00:00:00Z' AS timestamptz) THEN 'infinity' ELSE date_bin(CAST('1:00:00.000000' AS interval), (lower(_times)), CAST('0001-01-01T00:00:00Z' AS timestamptz)) END, (SELECT CASE WHEN _floor < CAST('4713-01-01T00:00:00Z BC' AS timestamptz) THEN CAST('4713-01-01T00:00:00Z BC' AS timestamptz) WHEN _floor >= CAST('290000-01-01T00:00:00Z' AS timestamptz) THEN 'infinity' ELSE (_floor) + CAST('1:00:00.000000' AS interval) END FROM (SELECT CASE WHEN (upper(_times)) - interval '1 microsecond' < CAST('4713-01-01T00:00:00Z BC' AS timestamptz) THEN '-infinity' WHEN (upper(_times)) - interval '1 microsecond' >= CAST('290000-01-01T00:00:00Z' AS timestamptz) THEN 'infinity' ELSE date_bin(CAST('1:00:00.000000' AS interval), ((upper(_times)) - interval '1 microsecond'), CAST('0001-01-01T00:00:00Z' AS timestamptz)) END OFFSET 0) _f(_floor))) FROM ((SELECT unnest(tstzmultirange(tstzrange(CASE (_window #>> '{start}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((_window #>> '{start}') || ' microseconds')::interval END, CASE (_window #>> '{end}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((_window #>> '{end}') || ' microseconds')::interval END)) + (SELECT coalesce(range_agg(_span), '{}'::tstzmultirange) FROM (SELECT tstzrange(CASE (_part #>> '{0}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((_part #>> '{0}') || ' microseconds')::interval END, CASE (_part #>> '{1}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((_part #>> '{1}') || ' microseconds')::interval END) FROM jsonb_array_elements(_window #> '{buckets,parts}') _part) _spans(_span))) FROM 
    jsonb_array_elements(CAST(_live.progress AS jsonb) -> 'unsettled') _window WHERE EXISTS (
        SELECT FROM jsonb_array_elements_text(_window -> 'writers') _writer
        WHERE pg_visible_in_snapshot(_writer::xid8, pg_current_snapshot())
           OR _writer::xid8 = pg_current_xact_id_if_assigned()))) _every(_times) WHERE NOT isempty(_times)) _spans(_span));
                _live.has_entries := EXISTS (SELECT FROM transformd.capture_a34bd34425_log WHERE (xid >= pg_snapshot_xmax(CAST(_live.snapshot AS pg_snapshot)) OR xid = ANY(ARRAY(SELECT pg_snapshot_xip(CAST(_live.snapshot AS pg_snapshot))))) AND ('1d582f6257' = ANY(string_to_array(coalesce(old[0], new[0]), ','))) IS NOT FALSE AND CASE WHEN buckets IS NULL THEN old IS NULL OR new IS NULL OR old[6] IS DISTINCT FROM new[6] OR old[7] IS DISTINCT FROM new[7] ELSE coalesce(rows_kept, -1) < 0 OR rows_kept & 192 <> 0 END);
                IF _live.has_entries THEN _live.raw := _live.raw + (SELECT coalesce(range_agg(_span), '{}'::tstzmultirange) FROM (SELECT tstzrange(CASE WHEN lower(_times) < CAST('4713-01-01T00:00:00Z BC' AS timestamptz) THEN '-infinity' WHEN lower(_times) >= CAST('290000-01-01T00:00:00Z' AS timestamptz) THEN 'infinity' ELSE date_bin(CAST('1:00:00.000000' AS interval), (lower(_times)), CAST('0001-01-01T00:00:00Z' AS timestamptz)) END, (SELECT CASE WHEN _floor < CAST('4713-01-01T00:00:00Z BC' AS timestamptz) THEN CAST('4713-01-01T00:00:00Z BC' AS timestamptz) WHEN _floor >= CAST('290000-01-01T00:00:00Z' AS timestamptz) THEN 'infinity' ELSE (_floor) + CAST('1:00:00.000000' AS interval) END FROM (SELECT CASE WHEN (upper(_times)) - interval '1 microsecond' < CAST('4713-01-01T00:00:00Z BC' AS timestamptz) THEN '-infinity' WHEN (upper(_times)) - interval '1 microsecond' >= CAST('290000-01-01T00:00:00Z' AS timestamptz) THEN 'infinity' ELSE date_bin(CAST('1:00:00.000000' AS interval), ((upper(_times)) - interval '1 microsecond'), CAST('0001-01-01T00:00:00Z' AS timestamptz)) END OFFSET 0) _f(_floor))) FROM ((SELECT unnest(ARRAY[CASE WHEN buckets IS NULL THEN NULL
                        WHEN array_position(old, '216bb2') IS NULL THEN buckets * '[-infinity,infinity)'::tstzrange
                        WHEN old[array_position(old, '216bb2') + 1] <> '' THEN tstzrange(to_timestamp(greatest(old[array_position(old, '216bb2') + 1]::bigint - (0), -210863520000)), to_timestamp(greatest(old[array_position(old, '216bb2') + 2]::bigint - (0), -210863520000))) ELSE 'empty' END, tstzrange('-infinity', CAST('4713-01-01T00:00:00Z BC' AS timestamptz))])
                FROM transformd.capture_a34bd34425_log WHERE (xid >= pg_snapshot_xmax(CAST(_live.snapshot AS pg_snapshot)) OR xid = ANY(ARRAY(SELECT pg_snapshot_xip(CAST(_live.snapshot AS pg_snapshot))))) AND ('1d582f6257' = ANY(string_to_array(coalesce(old[0], new[0]), ','))) IS NOT FALSE AND CASE WHEN buckets IS NULL THEN old IS NULL OR new IS NULL OR old[6] IS DISTINCT FROM new[6] OR old[7] IS DISTINCT FROM new[7] ELSE coalesce(rows_kept, -1) < 0 OR rows_kept & 192 <> 0 END AND buckets IS NOT NULL)) _every(_times) WHERE NOT isempty(_times)) _spans(_span)); END IF;
            ELSE
                IF (CASE WHEN to_regclass('"public"."ev"') = 16387 THEN (
                SELECT concat(string_agg(concat_ws(' ', attname, atttypid, atttypmod, attcollation, attnum),
                                         ' ' ORDER BY attname))
                FROM pg_attribute WHERE attrelid = to_regclass('"public"."ev"') AND attname = ANY('{"ts","v"}'::name[])) = 'ts 1184 -1 0 2 v 23 -1 0 4'
                        WHEN to_regclass('"public"."ev"') IS NOT NULL THEN (
                SELECT concat(string_agg(concat_ws(' ', attname, atttypid, atttypmod, attcollation, NULL),
                                         ' ' ORDER BY attname))
                FROM pg_attribute WHERE attrelid = to_regclass('"public"."ev"') AND attname = ANY('{"ts","v"}'::name[])) = 'ts 1184 -1 0 v 23 -1 0' END) IS NOT TRUE THEN PERFORM transformd.refuse('the live view can''t be exact, as "gauged" reads a table or column that has been renamed, retyped or dropped; run the transform'); END IF;
                
                _live.has_entries := false;
                _live.raw := '{[-infinity,infinity)}'::tstzmultirange;
            END IF;
            _live.raw := _live.raw * _live.followed;
            _live.open := _live.followed - _live.raw;
                IF _live.has_entries OR NOT isempty(_live.raw) OR (SELECT max(_first._edge) AS _edge 
FROM (SELECT "ev"."ts" AS _edge 
FROM "public"."ev" 
WHERE "ev"."ts" >= CAST(_live.frontier AS timestamptz) AND "ev"."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz) ORDER BY "ev"."ts" DESC 
 LIMIT 1) AS _first) IS NOT NULL THEN
                    IF (CAST(_live.layout AS jsonb) -> 'unfilled' = '{}') IS NOT TRUE THEN PERFORM transformd.refuse('the live view can''t be exact, as "gauged" is filling a new column; run the transform'); END IF;
                    
        WITH _fresh_47ccf75ee958d0ff AS MATERIALIZED (SELECT _read.* FROM unnest(CAST(_live.raw AS tstzmultirange) * tstzmultirange(tstzrange(CAST('4713-01-01T00:00:00Z BC' AS timestamptz), CAST('290000-01-01T00:00:00Z' AS timestamptz)))) _each(span), LATERAL (SELECT "bucket", CAST('' AS bytea) AS "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da", 1 AS "_sign" 
FROM (SELECT coalesce("_grouped"."bucket", CAST('-infinity' AS timestamptz)) AS "bucket", "_grouped"."n" AS "n", "_grouped"."s_78bd0160e67d8c99" AS "s_78bd0160e67d8c99", "_grouped"."s_d5bbcb6ac3b276da" AS "s_d5bbcb6ac3b276da" 
FROM (SELECT date_bin(CAST('1:00:00.000000' AS interval), CASE WHEN ("ev"."ts" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "ev"."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "ev"."ts" END, CAST('0001-01-01T00:00:00Z' AS timestamptz)) AS "bucket", CAST(count(*) AS bigint) AS "n", CAST(count("ev"."v") AS bigint) AS "s_78bd0160e67d8c99", CAST(sum("ev"."v") AS numeric) AS "s_d5bbcb6ac3b276da" 
FROM "public"."ev" 
WHERE "ev"."ts" >= CAST(lower(_each.span) AS timestamptz) AND "ev"."ts" < CAST(upper(_each.span) AS timestamptz) AND (CAST(NULL AS tstzmultirange) IS NULL OR ((CAST("ev"."ts" AS timestamptz)) <@ (CAST(NULL AS tstzmultirange)))) GROUP BY 1
 LIMIT ALL OFFSET 0) AS _grouped) AS _typed) _read UNION ALL SELECT * FROM (SELECT "bucket", CAST('' AS bytea) AS "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da", 1 AS "_sign" 
FROM (SELECT "_grouped"."bucket" AS "bucket", "_grouped"."n" AS "n", "_grouped"."s_78bd0160e67d8c99" AS "s_78bd0160e67d8c99", "_grouped"."s_d5bbcb6ac3b276da" AS "s_d5bbcb6ac3b276da" 
FROM (SELECT CAST('-infinity' AS timestamptz) AS "bucket", CAST(count(*) AS bigint) AS "n", CAST(count("ev"."v") AS bigint) AS "s_78bd0160e67d8c99", CAST(sum("ev"."v") AS numeric) AS "s_d5bbcb6ac3b276da" 
FROM "public"."ev" 
WHERE "ev"."ts" IS NULL OR NOT ("ev"."ts" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "ev"."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) 
HAVING count(*) > 0
 LIMIT ALL OFFSET 0) AS _grouped) AS _typed) _read WHERE timestamptz '-infinity' <@ CAST(_live.raw AS tstzmultirange))
, _deltas_47ccf75ee958d0ff AS MATERIALIZED (SELECT * FROM (SELECT "bucket", CAST('' AS bytea) AS "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da", "_sign" 
FROM (SELECT coalesce("_grouped"."bucket", CAST('-infinity' AS timestamptz)) AS "bucket", "_grouped"."_sign" AS "_sign", "_grouped"."n" AS "n", "_grouped"."s_78bd0160e67d8c99" AS "s_78bd0160e67d8c99", "_grouped"."s_d5bbcb6ac3b276da" AS "s_d5bbcb6ac3b276da" 
FROM (SELECT "_origin" AS "bucket", "_sign" AS "_sign", CAST(count(*) AS bigint) AS "n", CAST(count("ev"."v") AS bigint) AS "s_78bd0160e67d8c99", CAST(sum("ev"."v") AS numeric) AS "s_d5bbcb6ac3b276da" 
FROM (SELECT "ts" AS "_capture_a34bd34425_log_2", "v" AS "_capture_a34bd34425_log_4", "_sign", "_xid", "_logged_at", "_entry", "_kept", "_logged_in", coalesce(date_bin(CAST('1:00:00.000000' AS interval), CASE WHEN ("ev"."ts" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "ev"."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "ev"."ts" END, CAST('0001-01-01T00:00:00Z' AS timestamptz)), CAST('-infinity' AS timestamptz)) AS "_origin" 
FROM (SELECT CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[6] AS timestamp with time zone) AS "ts", CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[7] AS integer) AS "v", "_sign" AS "_sign", "xid" AS "_xid", "logged_at" AS "_logged_at", "capture_a34bd34425_log"."ctid" AS "_entry", "new" IS NOT NULL AS "_kept", "member" AS "_logged_in" 
FROM "transformd"."capture_a34bd34425_log" JOIN unnest(CAST('{-1,1}' AS int[])) AS _images(_sign) ON true 
WHERE CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END IS NOT NULL AND "buckets" IS NULL AND (xid >= pg_snapshot_xmax(CAST(_live.snapshot AS pg_snapshot)) OR xid = ANY(ARRAY(SELECT pg_snapshot_xip(CAST(_live.snapshot AS pg_snapshot))))) AND ('1d582f6257' = ANY(string_to_array(coalesce(old[0], new[0]), ','))) IS NOT FALSE AND CASE WHEN buckets IS NULL THEN old IS NULL OR new IS NULL OR old[6] IS DISTINCT FROM new[6] OR old[7] IS DISTINCT FROM new[7] ELSE coalesce(rows_kept, -1) < 0 OR rows_kept & 192 <> 0 END
 LIMIT ALL OFFSET 0) AS "ev"
 LIMIT ALL OFFSET 0) AS capture_a34bd34425_log JOIN LATERAL (SELECT "_capture_a34bd34425_log_2" AS "ts", "_capture_a34bd34425_log_4" AS "v") AS "ev" ON true 
WHERE ("ev"."ts" IS NULL OR NOT ("ev"."ts" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "ev"."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) OR "ev"."ts" < CAST(_live.frontier AS timestamptz)) AND ("_origin" > CAST('-infinity' AS timestamptz) AND "_logged_at" - CASE WHEN (CAST(_live.formerly_aged AS timestamptz) > "_origin") THEN CAST(_live.former_age AS interval) ELSE (CAST(_live.ages AS interval[]))[width_bucket("_logged_at", CAST(_live.ages_from AS timestamptz[]))] END > "_origin") IS NOT true AND NOT (EXISTS (SELECT * 
FROM unnest(CAST('{}' AS tstzmultirange[]), CAST('{}' AS pg_snapshot[])) AS _built(_range, _snapshot) 
WHERE (("_origin") <@ ("_range")) AND pg_visible_in_snapshot("_xid", "_snapshot"))) GROUP BY 1, 2
 LIMIT ALL OFFSET 0) AS _grouped) AS _typed) _read WHERE NOT isempty(CAST(_live.open AS tstzmultirange)) UNION ALL SELECT * FROM (SELECT "bucket", CAST('' AS bytea) AS "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da", 1 AS "_sign" 
FROM (SELECT coalesce("_grouped"."bucket", CAST('-infinity' AS timestamptz)) AS "bucket", "_grouped"."n" AS "n", "_grouped"."s_78bd0160e67d8c99" AS "s_78bd0160e67d8c99", "_grouped"."s_d5bbcb6ac3b276da" AS "s_d5bbcb6ac3b276da" 
FROM (SELECT date_bin(CAST('1:00:00.000000' AS interval), CASE WHEN ("ev"."ts" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "ev"."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "ev"."ts" END, CAST('0001-01-01T00:00:00Z' AS timestamptz)) AS "bucket", CAST(count(*) AS bigint) AS "n", CAST(count("ev"."v") AS bigint) AS "s_78bd0160e67d8c99", CAST(sum("ev"."v") AS numeric) AS "s_d5bbcb6ac3b276da" 
FROM "public"."ev" 
WHERE "ev"."ts" >= CAST(CAST(_live.frontier AS timestamptz) AS timestamptz) AND "ev"."ts" < CAST(CAST('290000-01-01T00:00:00Z' AS timestamptz) AS timestamptz) GROUP BY 1
 LIMIT ALL OFFSET 0) AS _grouped) AS _typed) _read WHERE NOT isempty(CAST(_live.open AS tstzmultirange)))
, _merged_47ccf75ee958d0ff AS MATERIALIZED (SELECT "bucket" AS "bucket", "id" AS "id", CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) AS "n", CAST(coalesce(sum("s_78bd0160e67d8c99" * "_sign"), 0) AS bigint) AS "s_78bd0160e67d8c99", CAST(CASE WHEN (sum("s_78bd0160e67d8c99" * "_sign") > 0) THEN sum("s_d5bbcb6ac3b276da" * "_sign") END AS numeric) AS "s_d5bbcb6ac3b276da", CAST((CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) < 0 OR CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) > 0 AND false) IS true AS boolean) AS "stale", CAST(max("_row") AS tid) AS "_row", CAST(false AS boolean) AS "_lost", CAST(sum(0 * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_malformed", CAST(sum("_parts"."n" * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_growth" 
FROM (SELECT "bucket", "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da", "_sign", false AS "_is_stored", CAST(NULL AS tid) AS "_row" 
FROM _deltas_47ccf75ee958d0ff 
WHERE (("bucket") <@ (CAST(_live.open AS tstzmultirange))) UNION ALL SELECT _found.bucket AS bucket, _found.id AS id, _found.n AS n, _found.s_78bd0160e67d8c99 AS s_78bd0160e67d8c99, _found.s_d5bbcb6ac3b276da AS s_d5bbcb6ac3b276da, 1, true AS anon_1, _found.ctid AS ctid 
FROM (SELECT DISTINCT "bucket", "id" 
FROM _deltas_47ccf75ee958d0ff 
WHERE (("bucket") <@ (CAST(_live.open AS tstzmultirange)))) AS _wanted JOIN LATERAL (SELECT transformd.t4_47ccf75ee958d0ff.bucket AS bucket, transformd.t4_47ccf75ee958d0ff.id AS id, transformd.t4_47ccf75ee958d0ff.n AS n, transformd.t4_47ccf75ee958d0ff.s_78bd0160e67d8c99 AS s_78bd0160e67d8c99, transformd.t4_47ccf75ee958d0ff.s_d5bbcb6ac3b276da AS s_d5bbcb6ac3b276da, transformd.t4_47ccf75ee958d0ff.stale AS stale, transformd.t4_47ccf75ee958d0ff.ctid AS ctid 
FROM transformd.t4_47ccf75ee958d0ff 
WHERE transformd.t4_47ccf75ee958d0ff.bucket = "_wanted"."bucket" AND transformd.t4_47ccf75ee958d0ff.id = "_wanted"."id"
 LIMIT ALL OFFSET 0) AS _found ON true) AS _parts GROUP BY 1, 2)
, _rebuilt AS MATERIALIZED (SELECT CAST(_live.raw AS tstzmultirange) - (SELECT coalesce(range_agg(_span), '{}'::tstzmultirange) FROM (SELECT tstzrange(_first, CASE WHEN _first < CAST('4713-01-01T00:00:00Z BC' AS timestamptz) THEN CAST('4713-01-01T00:00:00Z BC' AS timestamptz) WHEN _first >= CAST('290000-01-01T00:00:00Z' AS timestamptz) THEN 'infinity' ELSE (_first) + CAST('1:00:00.000000' AS interval) END) FROM (SELECT * FROM (SELECT DISTINCT "bucket" 
FROM (SELECT coalesce("_fresh"."bucket", "_stored"."bucket") AS "bucket", coalesce("_fresh"."id", "_stored"."id") AS "id", coalesce("_fresh"."n", 0) AS "n", "_fresh"."s_78bd0160e67d8c99" AS "s_78bd0160e67d8c99", "_fresh"."s_d5bbcb6ac3b276da" AS "s_d5bbcb6ac3b276da", CAST(false AS boolean) AS "stale", CAST("_stored"."ctid" AS tid) AS "_row", CAST(coalesce("_fresh"."n", 0) < "_stored"."n" OR coalesce("_fresh"."n", 0) = "_stored"."n" AND NOT "_stored"."stale" AS boolean) AS "_lost", CAST(0 - 0 AS bigint) AS "_malformed", CAST(coalesce("_fresh"."n", 0) - coalesce("_stored"."n", 0) AS bigint) AS "_growth" 
FROM _fresh_47ccf75ee958d0ff AS _fresh FULL OUTER JOIN (SELECT _found.bucket AS bucket, _found.id AS id, _found.n AS n, _found.s_78bd0160e67d8c99 AS s_78bd0160e67d8c99, _found.s_d5bbcb6ac3b276da AS s_d5bbcb6ac3b276da, _found.stale AS stale, _found.ctid AS ctid 
FROM unnest(CAST(ARRAY(SELECT lower(_range) FROM unnest(CAST(_live.raw AS tstzmultirange) * CAST(_live.overdue AS tstzmultirange)) _range) AS timestamptz[]), CAST(ARRAY(SELECT upper(_range) FROM unnest(CAST(_live.raw AS tstzmultirange) * CAST(_live.overdue AS tstzmultirange)) _range) AS timestamptz[])) AS _ranges(_start, _end) JOIN LATERAL (SELECT transformd.t4_47ccf75ee958d0ff.bucket AS bucket, transformd.t4_47ccf75ee958d0ff.id AS id, transformd.t4_47ccf75ee958d0ff.n AS n, transformd.t4_47ccf75ee958d0ff.s_78bd0160e67d8c99 AS s_78bd0160e67d8c99, transformd.t4_47ccf75ee958d0ff.s_d5bbcb6ac3b276da AS s_d5bbcb6ac3b276da, transformd.t4_47ccf75ee958d0ff.stale AS stale, transformd.t4_47ccf75ee958d0ff.ctid AS ctid 
FROM transformd.t4_47ccf75ee958d0ff 
WHERE transformd.t4_47ccf75ee958d0ff.bucket >= _ranges._start AND transformd.t4_47ccf75ee958d0ff.bucket < _ranges._end
 LIMIT ALL OFFSET 0) AS _found ON true) AS _stored ON "_fresh"."bucket" = "_stored"."bucket" AND "_fresh"."id" = "_stored"."id" 
WHERE "_stored"."stale" OR "_fresh"."n" IS DISTINCT FROM "_stored"."n" OR "_fresh"."s_78bd0160e67d8c99" IS DISTINCT FROM "_stored"."s_78bd0160e67d8c99" OR "_fresh"."s_d5bbcb6ac3b276da" IS DISTINCT FROM "_stored"."s_d5bbcb6ac3b276da") AS _outcome 
WHERE "_lost") _losing WHERE CAST(_live.raw AS tstzmultirange) && CAST(_live.overdue AS tstzmultirange)) _buckets(_first)) _spans(_span)) AS buckets)
, _growth AS MATERIALIZED (SELECT bucket, sum(rows) AS rows FROM (
                SELECT bucket, _growth FROM _merged_47ccf75ee958d0ff
                UNION ALL SELECT bucket, n FROM _fresh_47ccf75ee958d0ff WHERE bucket <@ (SELECT buckets FROM _rebuilt)
                UNION ALL SELECT bucket, -n FROM (SELECT _found.bucket, _found.id, _found.n, _found.s_78bd0160e67d8c99, _found.s_d5bbcb6ac3b276da, _found.stale, _found.ctid 
FROM unnest(CAST(ARRAY(SELECT lower(_range) FROM unnest((SELECT buckets FROM _rebuilt)) _range) AS timestamptz[]), CAST(ARRAY(SELECT upper(_range) FROM unnest((SELECT buckets FROM _rebuilt)) _range) AS timestamptz[])) AS _ranges(_start, _end) JOIN LATERAL (SELECT transformd.t4_47ccf75ee958d0ff.bucket AS bucket, transformd.t4_47ccf75ee958d0ff.id AS id, transformd.t4_47ccf75ee958d0ff.n AS n, transformd.t4_47ccf75ee958d0ff.s_78bd0160e67d8c99 AS s_78bd0160e67d8c99, transformd.t4_47ccf75ee958d0ff.s_d5bbcb6ac3b276da AS s_d5bbcb6ac3b276da, transformd.t4_47ccf75ee958d0ff.stale AS stale, transformd.t4_47ccf75ee958d0ff.ctid AS ctid 
FROM transformd.t4_47ccf75ee958d0ff 
WHERE transformd.t4_47ccf75ee958d0ff.bucket >= _ranges._start AND transformd.t4_47ccf75ee958d0ff.bucket < _ranges._end
 LIMIT ALL OFFSET 0) AS _found ON true) _stored
            ) _parts(bucket, rows) GROUP BY 1)
, _stale AS MATERIALIZED (SELECT bucket AS bucket, id FROM _merged_47ccf75ee958d0ff WHERE stale)
, _stale_in AS MATERIALIZED (SELECT (SELECT coalesce(range_agg(_span), '{}'::tstzmultirange) FROM (SELECT tstzrange(_first, CASE WHEN _first < CAST('4713-01-01T00:00:00Z BC' AS timestamptz) THEN CAST('4713-01-01T00:00:00Z BC' AS timestamptz) WHEN _first >= CAST('290000-01-01T00:00:00Z' AS timestamptz) THEN 'infinity' ELSE (_first) + CAST('1:00:00.000000' AS interval) END) FROM (SELECT DISTINCT unnest(array_agg(bucket))) _buckets(_first)) _spans(_span)) AS _buckets, array_agg(bucket) AS _cell_buckets, array_agg(id) AS _cell_ids, count(DISTINCT id) <= 50 AS _are_few FROM _stale GROUP BY bucket)
, _reread_47ccf75ee958d0ff AS MATERIALIZED (SELECT _cells.* FROM _stale_in, LATERAL (SELECT * FROM (SELECT _read.* FROM unnest(_stale_in._buckets * tstzmultirange(tstzrange(CAST('4713-01-01T00:00:00Z BC' AS timestamptz), CAST('290000-01-01T00:00:00Z' AS timestamptz)))) _each(span), LATERAL (SELECT "bucket", CAST('' AS bytea) AS "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da", 1 AS "_sign" 
FROM (SELECT coalesce("_grouped"."bucket", CAST('-infinity' AS timestamptz)) AS "bucket", "_grouped"."n" AS "n", "_grouped"."s_78bd0160e67d8c99" AS "s_78bd0160e67d8c99", "_grouped"."s_d5bbcb6ac3b276da" AS "s_d5bbcb6ac3b276da" 
FROM (SELECT date_bin(CAST('1:00:00.000000' AS interval), CASE WHEN ("ev"."ts" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "ev"."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "ev"."ts" END, CAST('0001-01-01T00:00:00Z' AS timestamptz)) AS "bucket", CAST(count(*) AS bigint) AS "n", CAST(count("ev"."v") AS bigint) AS "s_78bd0160e67d8c99", CAST(sum("ev"."v") AS numeric) AS "s_d5bbcb6ac3b276da" 
FROM "public"."ev" 
WHERE "ev"."ts" >= CAST(lower(_each.span) AS timestamptz) AND "ev"."ts" < CAST(upper(_each.span) AS timestamptz) AND (CAST(NULL AS tstzmultirange) IS NULL OR ((CAST("ev"."ts" AS timestamptz)) <@ (CAST(NULL AS tstzmultirange)))) GROUP BY 1
 LIMIT ALL OFFSET 0) AS _grouped) AS _typed 
WHERE ("bucket", CAST('' AS bytea)) IN (SELECT _listed._bucket, _listed._id 
FROM unnest(CAST(_stale_in._cell_buckets AS timestamptz[]), CAST(_stale_in._cell_ids AS bytea[])) AS _listed(_bucket, _id))) _read UNION ALL SELECT * FROM (SELECT "bucket", CAST('' AS bytea) AS "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da", 1 AS "_sign" 
FROM (SELECT "_grouped"."bucket" AS "bucket", "_grouped"."n" AS "n", "_grouped"."s_78bd0160e67d8c99" AS "s_78bd0160e67d8c99", "_grouped"."s_d5bbcb6ac3b276da" AS "s_d5bbcb6ac3b276da" 
FROM (SELECT CAST('-infinity' AS timestamptz) AS "bucket", CAST(count(*) AS bigint) AS "n", CAST(count("ev"."v") AS bigint) AS "s_78bd0160e67d8c99", CAST(sum("ev"."v") AS numeric) AS "s_d5bbcb6ac3b276da" 
FROM "public"."ev" 
WHERE "ev"."ts" IS NULL OR NOT ("ev"."ts" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "ev"."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) 
HAVING count(*) > 0
 LIMIT ALL OFFSET 0) AS _grouped) AS _typed 
WHERE ("bucket", CAST('' AS bytea)) IN (SELECT _listed._bucket, _listed._id 
FROM unnest(CAST(_stale_in._cell_buckets AS timestamptz[]), CAST(_stale_in._cell_ids AS bytea[])) AS _listed(_bucket, _id))) _read WHERE timestamptz '-infinity' <@ _stale_in._buckets OFFSET 0) _listed WHERE _stale_in._are_few
                UNION ALL SELECT * FROM (SELECT _read.* FROM unnest(_stale_in._buckets * tstzmultirange(tstzrange(CAST('4713-01-01T00:00:00Z BC' AS timestamptz), CAST('290000-01-01T00:00:00Z' AS timestamptz)))) _each(span), LATERAL (SELECT "bucket", CAST('' AS bytea) AS "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da", 1 AS "_sign" 
FROM (SELECT coalesce("_grouped"."bucket", CAST('-infinity' AS timestamptz)) AS "bucket", "_grouped"."n" AS "n", "_grouped"."s_78bd0160e67d8c99" AS "s_78bd0160e67d8c99", "_grouped"."s_d5bbcb6ac3b276da" AS "s_d5bbcb6ac3b276da" 
FROM (SELECT date_bin(CAST('1:00:00.000000' AS interval), CASE WHEN ("ev"."ts" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "ev"."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "ev"."ts" END, CAST('0001-01-01T00:00:00Z' AS timestamptz)) AS "bucket", CAST(count(*) AS bigint) AS "n", CAST(count("ev"."v") AS bigint) AS "s_78bd0160e67d8c99", CAST(sum("ev"."v") AS numeric) AS "s_d5bbcb6ac3b276da" 
FROM "public"."ev" 
WHERE "ev"."ts" >= CAST(lower(_each.span) AS timestamptz) AND "ev"."ts" < CAST(upper(_each.span) AS timestamptz) AND (CAST(NULL AS tstzmultirange) IS NULL OR ((CAST("ev"."ts" AS timestamptz)) <@ (CAST(NULL AS tstzmultirange)))) GROUP BY 1
 LIMIT ALL OFFSET 0) AS _grouped) AS _typed) _read UNION ALL SELECT * FROM (SELECT "bucket", CAST('' AS bytea) AS "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da", 1 AS "_sign" 
FROM (SELECT "_grouped"."bucket" AS "bucket", "_grouped"."n" AS "n", "_grouped"."s_78bd0160e67d8c99" AS "s_78bd0160e67d8c99", "_grouped"."s_d5bbcb6ac3b276da" AS "s_d5bbcb6ac3b276da" 
FROM (SELECT CAST('-infinity' AS timestamptz) AS "bucket", CAST(count(*) AS bigint) AS "n", CAST(count("ev"."v") AS bigint) AS "s_78bd0160e67d8c99", CAST(sum("ev"."v") AS numeric) AS "s_d5bbcb6ac3b276da" 
FROM "public"."ev" 
WHERE "ev"."ts" IS NULL OR NOT ("ev"."ts" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "ev"."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) 
HAVING count(*) > 0
 LIMIT ALL OFFSET 0) AS _grouped) AS _typed) _read WHERE timestamptz '-infinity' <@ _stale_in._buckets OFFSET 0) _all WHERE NOT _stale_in._are_few OFFSET 0) _cells)
, _mended AS MATERIALIZED (SELECT * FROM _stale WHERE bucket NOT IN (
            SELECT bucket FROM _merged_47ccf75ee958d0ff m JOIN _stale USING (bucket, id)
            LEFT JOIN _reread_47ccf75ee958d0ff r USING (bucket, id)
            WHERE bucket <@ CAST(_live.overdue AS tstzmultirange) AND coalesce(r.n, 0) < m.n))
, 
        _census AS MATERIALIZED (
            SELECT bucket, had, had + coalesce(rows, 0) AS has, row_number() OVER (ORDER BY bucket) AS place,
                   sum(had) OVER (ORDER BY bucket) - had AS older
            FROM (SELECT bucket, sum(n) AS had FROM "transformd"."t4_47ccf75ee958d0ff"
                  WHERE bucket >= lower((CAST(_live.watched AS tstzmultirange) * tstzmultirange(tstzrange(coalesce(CASE (CAST(_live.progress AS jsonb) #>> '{brake,held,parts,-1,1}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((CAST(_live.progress AS jsonb) #>> '{brake,held,parts,-1,1}') || ' microseconds')::interval END, '-infinity'), NULL)))) AND bucket <@ (CAST(_live.watched AS tstzmultirange) * tstzmultirange(tstzrange(coalesce(CASE (CAST(_live.progress AS jsonb) #>> '{brake,held,parts,-1,1}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((CAST(_live.progress AS jsonb) #>> '{brake,held,parts,-1,1}') || ' microseconds')::interval END, '-infinity'), NULL))) GROUP BY 1) _stored
            LEFT JOIN _growth USING (bucket)
        ), _newest(is_marked, had, has) AS (
            SELECT false, sum(had), sum(has) FROM (
                SELECT *, sum(had) OVER (ORDER BY bucket DESC) - had AS later FROM _census
                WHERE place < (SELECT greatest(max(place), 2) FROM _census WHERE bucket < CAST(_live.now AS timestamptz))) _past
            WHERE later < (SELECT least(sum(had), 40000) / 20 FROM _census)
            UNION ALL SELECT true, (mark ->> 'rows')::numeric, (SELECT coalesce(sum(has), 0) FROM _census WHERE bucket <@ tstzrange(CASE (mark #>> '{start}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((mark #>> '{start}') || ' microseconds')::interval END, CASE (mark #>> '{end}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((mark #>> '{end}') || ' microseconds')::interval END)) FROM (SELECT (CAST(_live.progress AS jsonb) -> 'brake') -> 'newest') _marks(mark)
        ), _stretches(is_marked, place, first, had, has) AS (
            SELECT false, min(place), min(bucket), sum(had), sum(has) FROM _census GROUP BY floor(log(2, place))
            UNION ALL SELECT true, place, lower(tstzrange(CASE (mark #>> '{start}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((mark #>> '{start}') || ' microseconds')::interval END, CASE (mark #>> '{end}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((mark #>> '{end}') || ' microseconds')::interval END)), (mark ->> 'rows')::numeric, (SELECT coalesce(sum(has), 0) FROM _census WHERE bucket <@ tstzrange(CASE (mark #>> '{start}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((mark #>> '{start}') || ' microseconds')::interval END, CASE (mark #>> '{end}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((mark #>> '{end}') || ' microseconds')::interval END))
            FROM jsonb_array_elements((CAST(_live.progress AS jsonb) -> 'brake') -> 'oldest') WITH ORDINALITY _marks(mark, place)
            WHERE NOT ((CAST(_live.progress AS jsonb) -> 'brake') -> 'has_alibi') = 'true' AND CASE (CAST(_live.progress AS jsonb) #>> '{brake,marked_at}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((CAST(_live.progress AS jsonb) #>> '{brake,marked_at}') || ' microseconds')::interval END > CAST(_live.now AS timestamptz) - interval '12 hours'
        ), _purged AS (
            SELECT is_marked, sum(old.had) AS had, sum(old.had - old.has) AS lost, min(spared) AS spared
            FROM (SELECT *, 1 - has / greatest(had, 1) AS share,
                         coalesce(sum(had) FILTER (WHERE first >= CASE (CAST(_live.progress AS jsonb) #>> '{brake,worn_before}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((CAST(_live.progress AS jsonb) #>> '{brake,worn_before}') || ' microseconds')::interval END) OVER (
                             PARTITION BY is_marked ORDER BY place ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW
                         ), 0) AS spared
                  FROM _stretches) old JOIN _newest new USING (is_marked)
            WHERE share >= 0.001 AND (share >= 0.98 OR 4 * (1 - share) <= least(new.has / greatest(new.had, 1), 1)
                                      OR share * new.had > 10 * (greatest(new.had - new.has, 0) + 1))
            GROUP BY 1
        ), _run AS (
            SELECT edge, min(bucket) AS first, max(bucket) FILTER (WHERE is_before) AS emptied,
                   sum(had) FILTER (WHERE is_before) AS lost,
                   bool_or(has < had AND place = at_edge) AS is_thinned,
                   bool_or(has < had AND place = at_edge + 1 OR has < 0.9 * had AND place > at_edge) AS goes_on
            FROM (SELECT min(bucket), min(place) FROM _census WHERE has > 0) _edge(edge, at_edge),
                 _census, LATERAL (SELECT (bucket < edge) IS NOT FALSE AS is_before) _side
            GROUP BY 1
        ), _held AS MATERIALIZED (
            SELECT CASE
                WHEN loss IS NULL OR NOT ((jsonb_array_length((CAST(_live.progress AS jsonb) -> 'brake') #> '{held,parts}') > 0 OR loss + CASE WHEN ((CAST(_live.progress AS jsonb) -> 'brake') -> 'has_alibi') = 'true' THEN 0 ELSE coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'lost_with_oldest')::bigint, 0) END + coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'worn')::bigint, 0) > 10000 OR coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'nights')::bigint, 0) >= 2 AND loss + CASE WHEN ((CAST(_live.progress AS jsonb) -> 'brake') -> 'has_alibi') = 'true' THEN 0 ELSE coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'lost_with_oldest')::bigint, 0) END >= 10) OR coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'gap_count')::bigint, 0) > 0 AND loss + greatest(coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'lost')::bigint, 0), coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'rows_in_gaps')::bigint, 0)) > 10000) THEN '{}'::tstzmultirange
                WHEN CASE WHEN jsonb_array_length((CAST(_live.progress AS jsonb) -> 'brake') #> '{held,parts}') > 0
                    THEN NOT EXISTS (SELECT FROM _census WHERE has < had AND older <= greatest(10000, coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'lost')::bigint, 0) / 10))
                    ELSE NOT EXISTS (
                        SELECT FROM _purged WHERE spared <= (loss + coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'lost')::bigint, 0)) / 10
                        AND (jsonb_array_length((CAST(_live.progress AS jsonb) -> 'brake') #> '{held,parts}') > 0 OR CASE WHEN ((CAST(_live.progress AS jsonb) -> 'brake') -> 'has_alibi') = 'true' THEN 0 ELSE coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'lost_with_oldest')::bigint, 0) END + CASE WHEN had >= 10000 OR lost + CASE WHEN ((CAST(_live.progress AS jsonb) -> 'brake') -> 'has_alibi') = 'true' THEN 0 ELSE coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'lost_with_oldest')::bigint, 0) END + coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'worn')::bigint, 0) > 1000 THEN loss ELSE lost END + coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'worn')::bigint, 0) > 10000 OR coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'nights')::bigint, 0) >= 2 AND CASE WHEN ((CAST(_live.progress AS jsonb) -> 'brake') -> 'has_alibi') = 'true' THEN 0 ELSE coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'lost_with_oldest')::bigint, 0) END + CASE WHEN had >= 10000 OR lost + CASE WHEN ((CAST(_live.progress AS jsonb) -> 'brake') -> 'has_alibi') = 'true' THEN 0 ELSE coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'lost_with_oldest')::bigint, 0) END + coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'worn')::bigint, 0) > 1000 THEN loss ELSE lost END >= 10)) END
                THEN CASE WHEN coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'gap_count')::bigint, 0) > 0 AND loss + greatest(coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'lost')::bigint, 0), coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'rows_in_gaps')::bigint, 0)) > 10000 AND EXISTS (SELECT FROM _census WHERE has = 0)
                          THEN CASE WHEN transformd.refuse('the live view can''t be exact, as "gauged" has lost rows, which may have been a purge; run the transform') THEN '{}'::tstzmultirange END ELSE '{}'::tstzmultirange END
                ELSE coalesce((
                    SELECT tstzmultirange(tstzrange(first, greatest(first, CASE WHEN CASE WHEN edge IS NULL OR NOT is_thinned THEN emptied ELSE edge END < CAST('4713-01-01T00:00:00Z BC' AS timestamptz) THEN CAST('4713-01-01T00:00:00Z BC' AS timestamptz) WHEN CASE WHEN edge IS NULL OR NOT is_thinned THEN emptied ELSE edge END >= CAST('290000-01-01T00:00:00Z' AS timestamptz) THEN 'infinity' ELSE (CASE WHEN edge IS NULL OR NOT is_thinned THEN emptied ELSE edge END) + CAST('1:00:00.000000' AS interval) END))) FROM _run
                    WHERE (lost > 10000 OR jsonb_array_length((CAST(_live.progress AS jsonb) -> 'brake') #> '{held,parts}') > 0 AND (lost > 0 OR is_thinned))
                      AND goes_on IS NOT TRUE AND first >= CASE (CAST(_live.progress AS jsonb) #>> '{brake,emptied_before}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((CAST(_live.progress AS jsonb) #>> '{brake,emptied_before}') || ' microseconds')::interval END
                      AND NOT EXISTS (SELECT * 
FROM "public"."ev" 
WHERE "ev"."ts" >= _run.first AND "ev"."ts" < coalesce(_run.edge, CAST('290000-01-01T00:00:00Z' AS timestamptz)))), CASE WHEN transformd.refuse('the live view can''t be exact, as "gauged" has lost rows, which may have been a purge; run the transform') THEN '{}'::tstzmultirange END)
                END AS buckets
            FROM (SELECT -sum(rows) AS loss FROM _growth WHERE rows < 0 AND bucket <@ (CAST(_live.watched AS tstzmultirange) * tstzmultirange(tstzrange(coalesce(CASE (CAST(_live.progress AS jsonb) #>> '{brake,held,parts,-1,1}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((CAST(_live.progress AS jsonb) #>> '{brake,held,parts,-1,1}') || ' microseconds')::interval END, '-infinity'), NULL)))) _loss
        ), _replaced AS MATERIALIZED (SELECT (SELECT buckets FROM _rebuilt) - (SELECT buckets FROM _held) AS buckets)
, _new_47ccf75ee958d0ff AS MATERIALIZED (
            SELECT "bucket", "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da" FROM _fresh_47ccf75ee958d0ff WHERE bucket <@ (SELECT buckets FROM _replaced)
            UNION ALL SELECT * FROM (
                SELECT "bucket", "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da" FROM _merged_47ccf75ee958d0ff WHERE NOT ((bucket, id) IN (SELECT * FROM unnest(ARRAY(SELECT bucket FROM _mended), ARRAY(SELECT id FROM _mended))) IS TRUE)
                UNION ALL SELECT "bucket", "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da" FROM _reread_47ccf75ee958d0ff WHERE ((bucket, id) IN (SELECT * FROM unnest(ARRAY(SELECT bucket FROM _mended), ARRAY(SELECT id FROM _mended))) IS TRUE)
                UNION ALL SELECT "bucket", "id", 0::bigint, "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da" FROM (SELECT _found.bucket, _found.id, _found.n, _found.s_78bd0160e67d8c99, _found.s_d5bbcb6ac3b276da, _found.stale, _found.ctid 
FROM unnest(CAST(ARRAY(SELECT bucket FROM _mended) AS timestamptz[]), CAST(ARRAY(SELECT id FROM _mended) AS bytea[])) AS _listed(_bucket, _id) JOIN LATERAL (SELECT transformd.t4_47ccf75ee958d0ff.bucket AS bucket, transformd.t4_47ccf75ee958d0ff.id AS id, transformd.t4_47ccf75ee958d0ff.n AS n, transformd.t4_47ccf75ee958d0ff.s_78bd0160e67d8c99 AS s_78bd0160e67d8c99, transformd.t4_47ccf75ee958d0ff.s_d5bbcb6ac3b276da AS s_d5bbcb6ac3b276da, transformd.t4_47ccf75ee958d0ff.stale AS stale, transformd.t4_47ccf75ee958d0ff.ctid AS ctid 
FROM transformd.t4_47ccf75ee958d0ff 
WHERE transformd.t4_47ccf75ee958d0ff.bucket = _listed._bucket AND transformd.t4_47ccf75ee958d0ff.id = _listed._id
 LIMIT ALL OFFSET 0) AS _found ON true) _stored WHERE NOT ((bucket, id) IN (SELECT * FROM unnest(ARRAY(SELECT bucket FROM _reread_47ccf75ee958d0ff), ARRAY(SELECT id FROM _reread_47ccf75ee958d0ff))) IS TRUE)
            ) _cells WHERE NOT bucket <@ (SELECT buckets FROM _held))

        SELECT (SELECT buckets FROM _replaced), ARRAY[(SELECT json_agg(_cell) FROM (SELECT CAST("bucket" AS text), CAST("id" AS text), CAST("n" AS text), CAST("s_78bd0160e67d8c99" AS text), CAST("s_d5bbcb6ac3b276da" AS text) FROM _new_47ccf75ee958d0ff) _cell)],
               array_agg(buckets), array_agg(cells)
        FROM ((SELECT (SELECT buckets FROM _replaced), NULL::json)) _records(buckets, cells) WHERE NOT isempty(buckets) INTO _live.replaced, _live.new_cells, _live.record_buckets, _live.record_cells;
                ELSE _live.replaced := '{}'::tstzmultirange; _live.new_cells := NULL; _live.record_buckets := NULL; _live.record_cells := NULL; END IF;
            EXCEPTION WHEN data_exception OR raise_exception THEN
                -- The message would show a value from the source.
                PERFORM transformd.refuse('the live view can''t be exact, as "gauged" has met a value that it can''t aggregate; run the transform');
            WHEN OTHERS THEN
                -- Without the whole query as its context.
                RAISE USING ERRCODE = SQLSTATE, MESSAGE = SQLERRM;
            END;
                               RETURN QUERY SELECT _live.replaced, _live.new_cells;
                    ELSE 
            IF (CAST(_live.layout AS jsonb) #>> '{dest,file}' = pg_relation_filenode('"public"."gauged"')::text) IS NOT TRUE THEN PERFORM transformd.refuse('the live view can''t be exact, as "gauged" has had its destination emptied or rewritten; run the transform'); END IF;
            
            BEGIN
                
            _live.is_whole := true;
            IF _live.is_whole THEN _live.is_whole := (CAST(_live.layout AS jsonb) #> '{source,log}' = '{"capture": "a34bd34425", "reader": "1d582f6257", "slots": {"ts": 6, "v": 7}, "takes_all": false}') IS TRUE; END IF;
IF _live.is_whole THEN _live.is_whole := (concat_ws(' ', (
    
    WITH RECURSIVE tree(oid, attached) AS (
        SELECT to_regclass('"public"."ev"'::text)::oid, ''
        UNION ALL
        SELECT i.inhrelid, i.xmin::text
        FROM tree, LATERAL (SELECT inhrelid, xmin FROM pg_inherits WHERE inhparent = tree.oid OFFSET 0) i
    )

    SELECT concat_ws(' ', sum(hashtextextended(concat_ws(' ',
               c.oid, c.relowner, concat_ws(' ', c.relfilenode, tree.attached), (
    SELECT sum(t.xmin::text::bigint) FROM pg_trigger t
    WHERE t.tgrelid = c.oid AND starts_with(t.tgname, 'transformd_a34bd34425_'::text)
),
               CASE WHEN tree.attached <> '' THEN (SELECT sum(k.oid::bigint) 
    FROM pg_constraint k
    WHERE NOT c.relispartition AND k.conrelid = c.oid AND k.contype = 'c' AND k.convalidated
) END), 0)),
           sum(CASE WHEN tree.attached = '' THEN hashtextextended(concat_ws(' ',
               row_security_active(c.oid), (SELECT max(r.xmin::text) FROM pg_rewrite r WHERE r.ev_class = c.oid),
               (SELECT sum(i.indexrelid::bigint) FROM pg_index i WHERE i.indrelid = c.oid AND i.indisvalid),
               (SELECT sum(a.xmin::text::bigint * a.attnum) FROM pg_attribute a
                WHERE a.attrelid = c.oid AND a.attnum > 0),
               (SELECT sum((SELECT sum(xmin::text::bigint) FROM pg_enum WHERE enumtypid = a.atttypid))
                FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attnum > 0 AND a.atttypid > 16383)), 0) END))
    FROM tree, LATERAL (SELECT * FROM pg_class WHERE oid = tree.oid OFFSET 0) c
), concat_ws(' ', (SELECT sum(hashtext(concat(oid, relfilenode, relowner, relacl, relrowsecurity, relforcerowsecurity))) FROM pg_class WHERE relname >= 'capture_a34bd34425_' AND relname < 'capture_a34bd34425_~'), (SELECT sum(hashtext(concat(oid, proowner, proacl, CASE WHEN proname = 'capture_a34bd34425_trigger' AND strpos(prosrc, '352644203e55ead6') = 0 THEN xmin END))) FROM pg_proc WHERE proname >= 'capture_a34bd34425_' AND proname < 'capture_a34bd34425_~'), (SELECT sum(hashtext(concat(conname))) FROM pg_constraint WHERE conname >= 'capture_a34bd34425_' AND conname < 'capture_a34bd34425_~'), (SELECT sum(stands_for) FROM (
        SELECT o.catalog, o.object, o.carrier, o.version, coalesce(
            (SELECT min(v.stands_for) FROM transformd.capture_a34bd34425_versions v
             WHERE (v.catalog, v.object, v.version) = (o.catalog, o.object, o.version)), o.version
        ) AS stands_for
        FROM (SELECT tableoid, oid, 0::oid, xmin::text::bigint FROM pg_proc WHERE pronamespace = to_regnamespace('transformd') AND proname = 'capture_a34bd34425_trigger'
              UNION ALL
              SELECT tableoid, oid, 0, xmin::text::bigint FROM pg_class
              WHERE relnamespace = to_regnamespace('transformd') AND relname = 'capture_a34bd34425_alarm'
              UNION ALL
              SELECT tableoid, oid, tgrelid, xmin::text::bigint FROM pg_trigger
              WHERE False AND tgfoid = (SELECT oid FROM pg_proc WHERE pronamespace = to_regnamespace('transformd') AND proname = 'capture_a34bd34425_trigger')
        ) o(catalog, object, carrier, version)) o), (SELECT xmin FROM pg_namespace WHERE nspname = 'transformd'))) = CAST(_live.layout AS jsonb) #>> '{source,stamp}') IS TRUE; END IF;
IF _live.is_whole THEN _live.is_whole := (pg_sequence_last_value('transformd.capture_a34bd34425_alarm') = (CAST(_live.progress AS jsonb) ->> 'alarm')::bigint
            AND CAST(_live.progress AS jsonb) -> 'idle_writers' = '[]'
            AND pg_snapshot_xmax(pg_current_snapshot()) >= pg_snapshot_xmax(CAST(_live.snapshot AS pg_snapshot))
            AND EXISTS (SELECT FROM transformd.capture_a34bd34425_readers WHERE id = '1d582f6257'
                        AND (CAST(_live.progress AS jsonb) ->> 'beat')::bigint IN (beat, next_beat))) IS TRUE; END IF;
IF _live.is_whole THEN _live.is_whole := (pg_sequence_last_value('transformd.capture_a34bd34425_watermark_216bb2')::numeric * 1000 >= (CAST(_live.progress AS jsonb) ->> 'frontier')::numeric + (0)) IS TRUE; END IF;

            IF _live.is_whole THEN
                _live.raw := (SELECT coalesce(range_agg(_span), '{}'::tstzmultirange) FROM (SELECT tstzrange(CASE (_part #>> '{0}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((_part #>> '{0}') || ' microseconds')::interval END, CASE (_part #>> '{1}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((_part #>> '{1}') || ' microseconds')::interval END) FROM jsonb_array_elements(CAST(_live.progress AS jsonb) #> '{pending,parts}') _part) _spans(_span));
                _live.raw := _live.raw + (SELECT coalesce(range_agg(_span), '{}'::tstzmultirange) FROM (SELECT tstzrange(CASE WHEN lower(_times) < CAST('4713-01-01T00:00:00Z BC' AS timestamptz) THEN '-infinity' WHEN lower(_times) >= CAST('290000-01-01T00:00:00Z' AS timestamptz) THEN 'infinity' ELSE date_bin(CAST('1:00:00.000000' AS interval), (lower(_times)), CAST('0001-01-01T00:00:00Z' AS timestamptz)) END, (SELECT CASE WHEN _floor < CAST('4713-01-01T00:00:00Z BC' AS timestamptz) THEN CAST('4713-01-01T00:00:00Z BC' AS timestamptz) WHEN _floor >= CAST('290000-01-01T00:00:00Z' AS timestamptz) THEN 'infinity' ELSE (_floor) + CAST('1:00:00.000000' AS interval) END FROM (SELECT CASE WHEN (upper(_times)) - interval '1 microsecond' < CAST('4713-01-01T00:00:00Z BC' AS timestamptz) THEN '-infinity' WHEN (upper(_times)) - interval '1 microsecond' >= CAST('290000-01-01T00:00:00Z' AS timestamptz) THEN 'infinity' ELSE date_bin(CAST('1:00:00.000000' AS interval), ((upper(_times)) - interval '1 microsecond'), CAST('0001-01-01T00:00:00Z' AS timestamptz)) END OFFSET 0) _f(_floor))) FROM ((SELECT unnest(tstzmultirange(tstzrange(CASE (_window #>> '{start}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((_window #>> '{start}') || ' microseconds')::interval END, CASE (_window #>> '{end}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((_window #>> '{end}') || ' microseconds')::interval END)) + (SELECT coalesce(range_agg(_span), '{}'::tstzmultirange) FROM (SELECT tstzrange(CASE (_part #>> '{0}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((_part #>> '{0}') || ' microseconds')::interval END, CASE (_part #>> '{1}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((_part #>> '{1}') || ' microseconds')::interval END) FROM jsonb_array_elements(_window #> '{buckets,parts}') _part) _spans(_span))) FROM 
    jsonb_array_elements(CAST(_live.progress AS jsonb) -> 'unsettled') _window WHERE EXISTS (
        SELECT FROM jsonb_array_elements_text(_window -> 'writers') _writer
        WHERE pg_visible_in_snapshot(_writer::xid8, pg_current_snapshot())
           OR _writer::xid8 = pg_current_xact_id_if_assigned()))) _every(_times) WHERE NOT isempty(_times)) _spans(_span));
                _live.has_entries := EXISTS (SELECT FROM transformd.capture_a34bd34425_log WHERE (xid >= pg_snapshot_xmax(CAST(_live.snapshot AS pg_snapshot)) OR xid = ANY(ARRAY(SELECT pg_snapshot_xip(CAST(_live.snapshot AS pg_snapshot))))) AND ('1d582f6257' = ANY(string_to_array(coalesce(old[0], new[0]), ','))) IS NOT FALSE AND CASE WHEN buckets IS NULL THEN old IS NULL OR new IS NULL OR old[6] IS DISTINCT FROM new[6] OR old[7] IS DISTINCT FROM new[7] ELSE coalesce(rows_kept, -1) < 0 OR rows_kept & 192 <> 0 END);
                IF _live.has_entries THEN _live.raw := _live.raw + (SELECT coalesce(range_agg(_span), '{}'::tstzmultirange) FROM (SELECT tstzrange(CASE WHEN lower(_times) < CAST('4713-01-01T00:00:00Z BC' AS timestamptz) THEN '-infinity' WHEN lower(_times) >= CAST('290000-01-01T00:00:00Z' AS timestamptz) THEN 'infinity' ELSE date_bin(CAST('1:00:00.000000' AS interval), (lower(_times)), CAST('0001-01-01T00:00:00Z' AS timestamptz)) END, (SELECT CASE WHEN _floor < CAST('4713-01-01T00:00:00Z BC' AS timestamptz) THEN CAST('4713-01-01T00:00:00Z BC' AS timestamptz) WHEN _floor >= CAST('290000-01-01T00:00:00Z' AS timestamptz) THEN 'infinity' ELSE (_floor) + CAST('1:00:00.000000' AS interval) END FROM (SELECT CASE WHEN (upper(_times)) - interval '1 microsecond' < CAST('4713-01-01T00:00:00Z BC' AS timestamptz) THEN '-infinity' WHEN (upper(_times)) - interval '1 microsecond' >= CAST('290000-01-01T00:00:00Z' AS timestamptz) THEN 'infinity' ELSE date_bin(CAST('1:00:00.000000' AS interval), ((upper(_times)) - interval '1 microsecond'), CAST('0001-01-01T00:00:00Z' AS timestamptz)) END OFFSET 0) _f(_floor))) FROM ((SELECT unnest(ARRAY[CASE WHEN buckets IS NULL THEN NULL
                        WHEN array_position(old, '216bb2') IS NULL THEN buckets * '[-infinity,infinity)'::tstzrange
                        WHEN old[array_position(old, '216bb2') + 1] <> '' THEN tstzrange(to_timestamp(greatest(old[array_position(old, '216bb2') + 1]::bigint - (0), -210863520000)), to_timestamp(greatest(old[array_position(old, '216bb2') + 2]::bigint - (0), -210863520000))) ELSE 'empty' END, tstzrange('-infinity', CAST('4713-01-01T00:00:00Z BC' AS timestamptz))])
                FROM transformd.capture_a34bd34425_log WHERE (xid >= pg_snapshot_xmax(CAST(_live.snapshot AS pg_snapshot)) OR xid = ANY(ARRAY(SELECT pg_snapshot_xip(CAST(_live.snapshot AS pg_snapshot))))) AND ('1d582f6257' = ANY(string_to_array(coalesce(old[0], new[0]), ','))) IS NOT FALSE AND CASE WHEN buckets IS NULL THEN old IS NULL OR new IS NULL OR old[6] IS DISTINCT FROM new[6] OR old[7] IS DISTINCT FROM new[7] ELSE coalesce(rows_kept, -1) < 0 OR rows_kept & 192 <> 0 END AND buckets IS NOT NULL)) _every(_times) WHERE NOT isempty(_times)) _spans(_span)); END IF;
            ELSE
                IF (CASE WHEN to_regclass('"public"."ev"') = 16387 THEN (
                SELECT concat(string_agg(concat_ws(' ', attname, atttypid, atttypmod, attcollation, attnum),
                                         ' ' ORDER BY attname))
                FROM pg_attribute WHERE attrelid = to_regclass('"public"."ev"') AND attname = ANY('{"ts","v"}'::name[])) = 'ts 1184 -1 0 2 v 23 -1 0 4'
                        WHEN to_regclass('"public"."ev"') IS NOT NULL THEN (
                SELECT concat(string_agg(concat_ws(' ', attname, atttypid, atttypmod, attcollation, NULL),
                                         ' ' ORDER BY attname))
                FROM pg_attribute WHERE attrelid = to_regclass('"public"."ev"') AND attname = ANY('{"ts","v"}'::name[])) = 'ts 1184 -1 0 v 23 -1 0' END) IS NOT TRUE THEN PERFORM transformd.refuse('the live view can''t be exact, as "gauged" reads a table or column that has been renamed, retyped or dropped; run the transform'); END IF;
                
                _live.has_entries := false;
                _live.raw := '{[-infinity,infinity)}'::tstzmultirange;
            END IF;
            _live.raw := _live.raw * _live.followed;
            _live.open := _live.followed - _live.raw;
                IF _live.has_entries OR NOT isempty(_live.raw) OR (SELECT max(_first._edge) AS _edge 
FROM (SELECT "ev"."ts" AS _edge 
FROM "public"."ev" 
WHERE "ev"."ts" >= CAST(_live.frontier AS timestamptz) AND "ev"."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz) ORDER BY "ev"."ts" DESC 
 LIMIT 1) AS _first) IS NOT NULL THEN
                    IF (CAST(_live.layout AS jsonb) -> 'unfilled' = '{}') IS NOT TRUE THEN PERFORM transformd.refuse('the live view can''t be exact, as "gauged" is filling a new column; run the transform'); END IF;
                    RETURN QUERY 
        WITH _fresh_47ccf75ee958d0ff AS MATERIALIZED (SELECT _read.* FROM unnest(CAST(_live.raw AS tstzmultirange) * tstzmultirange(tstzrange(CAST('4713-01-01T00:00:00Z BC' AS timestamptz), CAST('290000-01-01T00:00:00Z' AS timestamptz)))) _each(span), LATERAL (SELECT "bucket", CAST('' AS bytea) AS "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da", 1 AS "_sign" 
FROM (SELECT coalesce("_grouped"."bucket", CAST('-infinity' AS timestamptz)) AS "bucket", "_grouped"."n" AS "n", "_grouped"."s_78bd0160e67d8c99" AS "s_78bd0160e67d8c99", "_grouped"."s_d5bbcb6ac3b276da" AS "s_d5bbcb6ac3b276da" 
FROM (SELECT date_bin(CAST('1:00:00.000000' AS interval), CASE WHEN ("ev"."ts" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "ev"."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "ev"."ts" END, CAST('0001-01-01T00:00:00Z' AS timestamptz)) AS "bucket", CAST(count(*) AS bigint) AS "n", CAST(count("ev"."v") AS bigint) AS "s_78bd0160e67d8c99", CAST(sum("ev"."v") AS numeric) AS "s_d5bbcb6ac3b276da" 
FROM "public"."ev" 
WHERE "ev"."ts" >= CAST(lower(_each.span) AS timestamptz) AND "ev"."ts" < CAST(upper(_each.span) AS timestamptz) AND (CAST(NULL AS tstzmultirange) IS NULL OR ((CAST("ev"."ts" AS timestamptz)) <@ (CAST(NULL AS tstzmultirange)))) GROUP BY 1
 LIMIT ALL OFFSET 0) AS _grouped) AS _typed) _read UNION ALL SELECT * FROM (SELECT "bucket", CAST('' AS bytea) AS "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da", 1 AS "_sign" 
FROM (SELECT "_grouped"."bucket" AS "bucket", "_grouped"."n" AS "n", "_grouped"."s_78bd0160e67d8c99" AS "s_78bd0160e67d8c99", "_grouped"."s_d5bbcb6ac3b276da" AS "s_d5bbcb6ac3b276da" 
FROM (SELECT CAST('-infinity' AS timestamptz) AS "bucket", CAST(count(*) AS bigint) AS "n", CAST(count("ev"."v") AS bigint) AS "s_78bd0160e67d8c99", CAST(sum("ev"."v") AS numeric) AS "s_d5bbcb6ac3b276da" 
FROM "public"."ev" 
WHERE "ev"."ts" IS NULL OR NOT ("ev"."ts" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "ev"."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) 
HAVING count(*) > 0
 LIMIT ALL OFFSET 0) AS _grouped) AS _typed) _read WHERE timestamptz '-infinity' <@ CAST(_live.raw AS tstzmultirange))
, _deltas_47ccf75ee958d0ff AS MATERIALIZED (SELECT * FROM (SELECT "bucket", CAST('' AS bytea) AS "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da", "_sign" 
FROM (SELECT coalesce("_grouped"."bucket", CAST('-infinity' AS timestamptz)) AS "bucket", "_grouped"."_sign" AS "_sign", "_grouped"."n" AS "n", "_grouped"."s_78bd0160e67d8c99" AS "s_78bd0160e67d8c99", "_grouped"."s_d5bbcb6ac3b276da" AS "s_d5bbcb6ac3b276da" 
FROM (SELECT "_origin" AS "bucket", "_sign" AS "_sign", CAST(count(*) AS bigint) AS "n", CAST(count("ev"."v") AS bigint) AS "s_78bd0160e67d8c99", CAST(sum("ev"."v") AS numeric) AS "s_d5bbcb6ac3b276da" 
FROM (SELECT "ts" AS "_capture_a34bd34425_log_2", "v" AS "_capture_a34bd34425_log_4", "_sign", "_xid", "_logged_at", "_entry", "_kept", "_logged_in", coalesce(date_bin(CAST('1:00:00.000000' AS interval), CASE WHEN ("ev"."ts" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "ev"."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "ev"."ts" END, CAST('0001-01-01T00:00:00Z' AS timestamptz)), CAST('-infinity' AS timestamptz)) AS "_origin" 
FROM (SELECT CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[6] AS timestamp with time zone) AS "ts", CAST((CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END)[7] AS integer) AS "v", "_sign" AS "_sign", "xid" AS "_xid", "logged_at" AS "_logged_at", "capture_a34bd34425_log"."ctid" AS "_entry", "new" IS NOT NULL AS "_kept", "member" AS "_logged_in" 
FROM "transformd"."capture_a34bd34425_log" JOIN unnest(CAST('{-1,1}' AS int[])) AS _images(_sign) ON true 
WHERE CASE WHEN ("_sign" > 0) THEN "new" ELSE "old" END IS NOT NULL AND "buckets" IS NULL AND (xid >= pg_snapshot_xmax(CAST(_live.snapshot AS pg_snapshot)) OR xid = ANY(ARRAY(SELECT pg_snapshot_xip(CAST(_live.snapshot AS pg_snapshot))))) AND ('1d582f6257' = ANY(string_to_array(coalesce(old[0], new[0]), ','))) IS NOT FALSE AND CASE WHEN buckets IS NULL THEN old IS NULL OR new IS NULL OR old[6] IS DISTINCT FROM new[6] OR old[7] IS DISTINCT FROM new[7] ELSE coalesce(rows_kept, -1) < 0 OR rows_kept & 192 <> 0 END
 LIMIT ALL OFFSET 0) AS "ev"
 LIMIT ALL OFFSET 0) AS capture_a34bd34425_log JOIN LATERAL (SELECT "_capture_a34bd34425_log_2" AS "ts", "_capture_a34bd34425_log_4" AS "v") AS "ev" ON true 
WHERE ("ev"."ts" IS NULL OR NOT ("ev"."ts" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "ev"."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) OR "ev"."ts" < CAST(_live.frontier AS timestamptz)) AND ("_origin" > CAST('-infinity' AS timestamptz) AND "_logged_at" - CASE WHEN (CAST(_live.formerly_aged AS timestamptz) > "_origin") THEN CAST(_live.former_age AS interval) ELSE (CAST(_live.ages AS interval[]))[width_bucket("_logged_at", CAST(_live.ages_from AS timestamptz[]))] END > "_origin") IS NOT true AND NOT (EXISTS (SELECT * 
FROM unnest(CAST('{}' AS tstzmultirange[]), CAST('{}' AS pg_snapshot[])) AS _built(_range, _snapshot) 
WHERE (("_origin") <@ ("_range")) AND pg_visible_in_snapshot("_xid", "_snapshot"))) GROUP BY 1, 2
 LIMIT ALL OFFSET 0) AS _grouped) AS _typed) _read WHERE NOT isempty(CAST(_live.open AS tstzmultirange)) UNION ALL SELECT * FROM (SELECT "bucket", CAST('' AS bytea) AS "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da", 1 AS "_sign" 
FROM (SELECT coalesce("_grouped"."bucket", CAST('-infinity' AS timestamptz)) AS "bucket", "_grouped"."n" AS "n", "_grouped"."s_78bd0160e67d8c99" AS "s_78bd0160e67d8c99", "_grouped"."s_d5bbcb6ac3b276da" AS "s_d5bbcb6ac3b276da" 
FROM (SELECT date_bin(CAST('1:00:00.000000' AS interval), CASE WHEN ("ev"."ts" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "ev"."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "ev"."ts" END, CAST('0001-01-01T00:00:00Z' AS timestamptz)) AS "bucket", CAST(count(*) AS bigint) AS "n", CAST(count("ev"."v") AS bigint) AS "s_78bd0160e67d8c99", CAST(sum("ev"."v") AS numeric) AS "s_d5bbcb6ac3b276da" 
FROM "public"."ev" 
WHERE "ev"."ts" >= CAST(CAST(_live.frontier AS timestamptz) AS timestamptz) AND "ev"."ts" < CAST(CAST('290000-01-01T00:00:00Z' AS timestamptz) AS timestamptz) GROUP BY 1
 LIMIT ALL OFFSET 0) AS _grouped) AS _typed) _read WHERE NOT isempty(CAST(_live.open AS tstzmultirange)))
, _merged_47ccf75ee958d0ff AS MATERIALIZED (SELECT "bucket" AS "bucket", "id" AS "id", CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) AS "n", CAST(coalesce(sum("s_78bd0160e67d8c99" * "_sign"), 0) AS bigint) AS "s_78bd0160e67d8c99", CAST(CASE WHEN (sum("s_78bd0160e67d8c99" * "_sign") > 0) THEN sum("s_d5bbcb6ac3b276da" * "_sign") END AS numeric) AS "s_d5bbcb6ac3b276da", CAST((CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) < 0 OR CAST(coalesce(sum("n" * "_sign"), 0) AS bigint) > 0 AND false) IS true AS boolean) AS "stale", CAST(max("_row") AS tid) AS "_row", CAST(false AS boolean) AS "_lost", CAST(sum(0 * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_malformed", CAST(sum("_parts"."n" * "_sign") FILTER (WHERE NOT "_is_stored") AS bigint) AS "_growth" 
FROM (SELECT "bucket", "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da", "_sign", false AS "_is_stored", CAST(NULL AS tid) AS "_row" 
FROM _deltas_47ccf75ee958d0ff 
WHERE (("bucket") <@ (CAST(_live.open AS tstzmultirange))) UNION ALL SELECT _found.bucket AS bucket, _found.id AS id, _found.n AS n, _found.s_78bd0160e67d8c99 AS s_78bd0160e67d8c99, _found.s_d5bbcb6ac3b276da AS s_d5bbcb6ac3b276da, 1, true AS anon_1, _found.ctid AS ctid 
FROM (SELECT DISTINCT "bucket", "id" 
FROM _deltas_47ccf75ee958d0ff 
WHERE (("bucket") <@ (CAST(_live.open AS tstzmultirange)))) AS _wanted JOIN LATERAL (SELECT transformd.t4_47ccf75ee958d0ff.bucket AS bucket, transformd.t4_47ccf75ee958d0ff.id AS id, transformd.t4_47ccf75ee958d0ff.n AS n, transformd.t4_47ccf75ee958d0ff.s_78bd0160e67d8c99 AS s_78bd0160e67d8c99, transformd.t4_47ccf75ee958d0ff.s_d5bbcb6ac3b276da AS s_d5bbcb6ac3b276da, transformd.t4_47ccf75ee958d0ff.stale AS stale, transformd.t4_47ccf75ee958d0ff.ctid AS ctid 
FROM transformd.t4_47ccf75ee958d0ff 
WHERE transformd.t4_47ccf75ee958d0ff.bucket = "_wanted"."bucket" AND transformd.t4_47ccf75ee958d0ff.id = "_wanted"."id"
 LIMIT ALL OFFSET 0) AS _found ON true) AS _parts GROUP BY 1, 2)
, _rebuilt AS MATERIALIZED (SELECT CAST(_live.raw AS tstzmultirange) - (SELECT coalesce(range_agg(_span), '{}'::tstzmultirange) FROM (SELECT tstzrange(_first, CASE WHEN _first < CAST('4713-01-01T00:00:00Z BC' AS timestamptz) THEN CAST('4713-01-01T00:00:00Z BC' AS timestamptz) WHEN _first >= CAST('290000-01-01T00:00:00Z' AS timestamptz) THEN 'infinity' ELSE (_first) + CAST('1:00:00.000000' AS interval) END) FROM (SELECT * FROM (SELECT DISTINCT "bucket" 
FROM (SELECT coalesce("_fresh"."bucket", "_stored"."bucket") AS "bucket", coalesce("_fresh"."id", "_stored"."id") AS "id", coalesce("_fresh"."n", 0) AS "n", "_fresh"."s_78bd0160e67d8c99" AS "s_78bd0160e67d8c99", "_fresh"."s_d5bbcb6ac3b276da" AS "s_d5bbcb6ac3b276da", CAST(false AS boolean) AS "stale", CAST("_stored"."ctid" AS tid) AS "_row", CAST(coalesce("_fresh"."n", 0) < "_stored"."n" OR coalesce("_fresh"."n", 0) = "_stored"."n" AND NOT "_stored"."stale" AS boolean) AS "_lost", CAST(0 - 0 AS bigint) AS "_malformed", CAST(coalesce("_fresh"."n", 0) - coalesce("_stored"."n", 0) AS bigint) AS "_growth" 
FROM _fresh_47ccf75ee958d0ff AS _fresh FULL OUTER JOIN (SELECT _found.bucket AS bucket, _found.id AS id, _found.n AS n, _found.s_78bd0160e67d8c99 AS s_78bd0160e67d8c99, _found.s_d5bbcb6ac3b276da AS s_d5bbcb6ac3b276da, _found.stale AS stale, _found.ctid AS ctid 
FROM unnest(CAST(ARRAY(SELECT lower(_range) FROM unnest(CAST(_live.raw AS tstzmultirange) * CAST(_live.overdue AS tstzmultirange)) _range) AS timestamptz[]), CAST(ARRAY(SELECT upper(_range) FROM unnest(CAST(_live.raw AS tstzmultirange) * CAST(_live.overdue AS tstzmultirange)) _range) AS timestamptz[])) AS _ranges(_start, _end) JOIN LATERAL (SELECT transformd.t4_47ccf75ee958d0ff.bucket AS bucket, transformd.t4_47ccf75ee958d0ff.id AS id, transformd.t4_47ccf75ee958d0ff.n AS n, transformd.t4_47ccf75ee958d0ff.s_78bd0160e67d8c99 AS s_78bd0160e67d8c99, transformd.t4_47ccf75ee958d0ff.s_d5bbcb6ac3b276da AS s_d5bbcb6ac3b276da, transformd.t4_47ccf75ee958d0ff.stale AS stale, transformd.t4_47ccf75ee958d0ff.ctid AS ctid 
FROM transformd.t4_47ccf75ee958d0ff 
WHERE transformd.t4_47ccf75ee958d0ff.bucket >= _ranges._start AND transformd.t4_47ccf75ee958d0ff.bucket < _ranges._end
 LIMIT ALL OFFSET 0) AS _found ON true) AS _stored ON "_fresh"."bucket" = "_stored"."bucket" AND "_fresh"."id" = "_stored"."id" 
WHERE "_stored"."stale" OR "_fresh"."n" IS DISTINCT FROM "_stored"."n" OR "_fresh"."s_78bd0160e67d8c99" IS DISTINCT FROM "_stored"."s_78bd0160e67d8c99" OR "_fresh"."s_d5bbcb6ac3b276da" IS DISTINCT FROM "_stored"."s_d5bbcb6ac3b276da") AS _outcome 
WHERE "_lost") _losing WHERE CAST(_live.raw AS tstzmultirange) && CAST(_live.overdue AS tstzmultirange)) _buckets(_first)) _spans(_span)) AS buckets)
, _growth AS MATERIALIZED (SELECT bucket, sum(rows) AS rows FROM (
                SELECT bucket, _growth FROM _merged_47ccf75ee958d0ff
                UNION ALL SELECT bucket, n FROM _fresh_47ccf75ee958d0ff WHERE bucket <@ (SELECT buckets FROM _rebuilt)
                UNION ALL SELECT bucket, -n FROM (SELECT _found.bucket, _found.id, _found.n, _found.s_78bd0160e67d8c99, _found.s_d5bbcb6ac3b276da, _found.stale, _found.ctid 
FROM unnest(CAST(ARRAY(SELECT lower(_range) FROM unnest((SELECT buckets FROM _rebuilt)) _range) AS timestamptz[]), CAST(ARRAY(SELECT upper(_range) FROM unnest((SELECT buckets FROM _rebuilt)) _range) AS timestamptz[])) AS _ranges(_start, _end) JOIN LATERAL (SELECT transformd.t4_47ccf75ee958d0ff.bucket AS bucket, transformd.t4_47ccf75ee958d0ff.id AS id, transformd.t4_47ccf75ee958d0ff.n AS n, transformd.t4_47ccf75ee958d0ff.s_78bd0160e67d8c99 AS s_78bd0160e67d8c99, transformd.t4_47ccf75ee958d0ff.s_d5bbcb6ac3b276da AS s_d5bbcb6ac3b276da, transformd.t4_47ccf75ee958d0ff.stale AS stale, transformd.t4_47ccf75ee958d0ff.ctid AS ctid 
FROM transformd.t4_47ccf75ee958d0ff 
WHERE transformd.t4_47ccf75ee958d0ff.bucket >= _ranges._start AND transformd.t4_47ccf75ee958d0ff.bucket < _ranges._end
 LIMIT ALL OFFSET 0) AS _found ON true) _stored
            ) _parts(bucket, rows) GROUP BY 1)
, _stale AS MATERIALIZED (SELECT bucket AS bucket, id FROM _merged_47ccf75ee958d0ff WHERE stale)
, _stale_in AS MATERIALIZED (SELECT (SELECT coalesce(range_agg(_span), '{}'::tstzmultirange) FROM (SELECT tstzrange(_first, CASE WHEN _first < CAST('4713-01-01T00:00:00Z BC' AS timestamptz) THEN CAST('4713-01-01T00:00:00Z BC' AS timestamptz) WHEN _first >= CAST('290000-01-01T00:00:00Z' AS timestamptz) THEN 'infinity' ELSE (_first) + CAST('1:00:00.000000' AS interval) END) FROM (SELECT DISTINCT unnest(array_agg(bucket))) _buckets(_first)) _spans(_span)) AS _buckets, array_agg(bucket) AS _cell_buckets, array_agg(id) AS _cell_ids, count(DISTINCT id) <= 50 AS _are_few FROM _stale GROUP BY bucket)
, _reread_47ccf75ee958d0ff AS MATERIALIZED (SELECT _cells.* FROM _stale_in, LATERAL (SELECT * FROM (SELECT _read.* FROM unnest(_stale_in._buckets * tstzmultirange(tstzrange(CAST('4713-01-01T00:00:00Z BC' AS timestamptz), CAST('290000-01-01T00:00:00Z' AS timestamptz)))) _each(span), LATERAL (SELECT "bucket", CAST('' AS bytea) AS "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da", 1 AS "_sign" 
FROM (SELECT coalesce("_grouped"."bucket", CAST('-infinity' AS timestamptz)) AS "bucket", "_grouped"."n" AS "n", "_grouped"."s_78bd0160e67d8c99" AS "s_78bd0160e67d8c99", "_grouped"."s_d5bbcb6ac3b276da" AS "s_d5bbcb6ac3b276da" 
FROM (SELECT date_bin(CAST('1:00:00.000000' AS interval), CASE WHEN ("ev"."ts" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "ev"."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "ev"."ts" END, CAST('0001-01-01T00:00:00Z' AS timestamptz)) AS "bucket", CAST(count(*) AS bigint) AS "n", CAST(count("ev"."v") AS bigint) AS "s_78bd0160e67d8c99", CAST(sum("ev"."v") AS numeric) AS "s_d5bbcb6ac3b276da" 
FROM "public"."ev" 
WHERE "ev"."ts" >= CAST(lower(_each.span) AS timestamptz) AND "ev"."ts" < CAST(upper(_each.span) AS timestamptz) AND (CAST(NULL AS tstzmultirange) IS NULL OR ((CAST("ev"."ts" AS timestamptz)) <@ (CAST(NULL AS tstzmultirange)))) GROUP BY 1
 LIMIT ALL OFFSET 0) AS _grouped) AS _typed 
WHERE ("bucket", CAST('' AS bytea)) IN (SELECT _listed._bucket, _listed._id 
FROM unnest(CAST(_stale_in._cell_buckets AS timestamptz[]), CAST(_stale_in._cell_ids AS bytea[])) AS _listed(_bucket, _id))) _read UNION ALL SELECT * FROM (SELECT "bucket", CAST('' AS bytea) AS "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da", 1 AS "_sign" 
FROM (SELECT "_grouped"."bucket" AS "bucket", "_grouped"."n" AS "n", "_grouped"."s_78bd0160e67d8c99" AS "s_78bd0160e67d8c99", "_grouped"."s_d5bbcb6ac3b276da" AS "s_d5bbcb6ac3b276da" 
FROM (SELECT CAST('-infinity' AS timestamptz) AS "bucket", CAST(count(*) AS bigint) AS "n", CAST(count("ev"."v") AS bigint) AS "s_78bd0160e67d8c99", CAST(sum("ev"."v") AS numeric) AS "s_d5bbcb6ac3b276da" 
FROM "public"."ev" 
WHERE "ev"."ts" IS NULL OR NOT ("ev"."ts" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "ev"."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) 
HAVING count(*) > 0
 LIMIT ALL OFFSET 0) AS _grouped) AS _typed 
WHERE ("bucket", CAST('' AS bytea)) IN (SELECT _listed._bucket, _listed._id 
FROM unnest(CAST(_stale_in._cell_buckets AS timestamptz[]), CAST(_stale_in._cell_ids AS bytea[])) AS _listed(_bucket, _id))) _read WHERE timestamptz '-infinity' <@ _stale_in._buckets OFFSET 0) _listed WHERE _stale_in._are_few
                UNION ALL SELECT * FROM (SELECT _read.* FROM unnest(_stale_in._buckets * tstzmultirange(tstzrange(CAST('4713-01-01T00:00:00Z BC' AS timestamptz), CAST('290000-01-01T00:00:00Z' AS timestamptz)))) _each(span), LATERAL (SELECT "bucket", CAST('' AS bytea) AS "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da", 1 AS "_sign" 
FROM (SELECT coalesce("_grouped"."bucket", CAST('-infinity' AS timestamptz)) AS "bucket", "_grouped"."n" AS "n", "_grouped"."s_78bd0160e67d8c99" AS "s_78bd0160e67d8c99", "_grouped"."s_d5bbcb6ac3b276da" AS "s_d5bbcb6ac3b276da" 
FROM (SELECT date_bin(CAST('1:00:00.000000' AS interval), CASE WHEN ("ev"."ts" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "ev"."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) THEN "ev"."ts" END, CAST('0001-01-01T00:00:00Z' AS timestamptz)) AS "bucket", CAST(count(*) AS bigint) AS "n", CAST(count("ev"."v") AS bigint) AS "s_78bd0160e67d8c99", CAST(sum("ev"."v") AS numeric) AS "s_d5bbcb6ac3b276da" 
FROM "public"."ev" 
WHERE "ev"."ts" >= CAST(lower(_each.span) AS timestamptz) AND "ev"."ts" < CAST(upper(_each.span) AS timestamptz) AND (CAST(NULL AS tstzmultirange) IS NULL OR ((CAST("ev"."ts" AS timestamptz)) <@ (CAST(NULL AS tstzmultirange)))) GROUP BY 1
 LIMIT ALL OFFSET 0) AS _grouped) AS _typed) _read UNION ALL SELECT * FROM (SELECT "bucket", CAST('' AS bytea) AS "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da", 1 AS "_sign" 
FROM (SELECT "_grouped"."bucket" AS "bucket", "_grouped"."n" AS "n", "_grouped"."s_78bd0160e67d8c99" AS "s_78bd0160e67d8c99", "_grouped"."s_d5bbcb6ac3b276da" AS "s_d5bbcb6ac3b276da" 
FROM (SELECT CAST('-infinity' AS timestamptz) AS "bucket", CAST(count(*) AS bigint) AS "n", CAST(count("ev"."v") AS bigint) AS "s_78bd0160e67d8c99", CAST(sum("ev"."v") AS numeric) AS "s_d5bbcb6ac3b276da" 
FROM "public"."ev" 
WHERE "ev"."ts" IS NULL OR NOT ("ev"."ts" >= CAST('4713-01-01T00:00:00Z BC' AS timestamptz) AND "ev"."ts" < CAST('290000-01-01T00:00:00Z' AS timestamptz)) 
HAVING count(*) > 0
 LIMIT ALL OFFSET 0) AS _grouped) AS _typed) _read WHERE timestamptz '-infinity' <@ _stale_in._buckets OFFSET 0) _all WHERE NOT _stale_in._are_few OFFSET 0) _cells)
, _mended AS MATERIALIZED (SELECT * FROM _stale WHERE bucket NOT IN (
            SELECT bucket FROM _merged_47ccf75ee958d0ff m JOIN _stale USING (bucket, id)
            LEFT JOIN _reread_47ccf75ee958d0ff r USING (bucket, id)
            WHERE bucket <@ CAST(_live.overdue AS tstzmultirange) AND coalesce(r.n, 0) < m.n))
, 
        _census AS MATERIALIZED (
            SELECT bucket, had, had + coalesce(rows, 0) AS has, row_number() OVER (ORDER BY bucket) AS place,
                   sum(had) OVER (ORDER BY bucket) - had AS older
            FROM (SELECT bucket, sum(n) AS had FROM "transformd"."t4_47ccf75ee958d0ff"
                  WHERE bucket >= lower((CAST(_live.watched AS tstzmultirange) * tstzmultirange(tstzrange(coalesce(CASE (CAST(_live.progress AS jsonb) #>> '{brake,held,parts,-1,1}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((CAST(_live.progress AS jsonb) #>> '{brake,held,parts,-1,1}') || ' microseconds')::interval END, '-infinity'), NULL)))) AND bucket <@ (CAST(_live.watched AS tstzmultirange) * tstzmultirange(tstzrange(coalesce(CASE (CAST(_live.progress AS jsonb) #>> '{brake,held,parts,-1,1}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((CAST(_live.progress AS jsonb) #>> '{brake,held,parts,-1,1}') || ' microseconds')::interval END, '-infinity'), NULL))) GROUP BY 1) _stored
            LEFT JOIN _growth USING (bucket)
        ), _newest(is_marked, had, has) AS (
            SELECT false, sum(had), sum(has) FROM (
                SELECT *, sum(had) OVER (ORDER BY bucket DESC) - had AS later FROM _census
                WHERE place < (SELECT greatest(max(place), 2) FROM _census WHERE bucket < CAST(_live.now AS timestamptz))) _past
            WHERE later < (SELECT least(sum(had), 40000) / 20 FROM _census)
            UNION ALL SELECT true, (mark ->> 'rows')::numeric, (SELECT coalesce(sum(has), 0) FROM _census WHERE bucket <@ tstzrange(CASE (mark #>> '{start}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((mark #>> '{start}') || ' microseconds')::interval END, CASE (mark #>> '{end}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((mark #>> '{end}') || ' microseconds')::interval END)) FROM (SELECT (CAST(_live.progress AS jsonb) -> 'brake') -> 'newest') _marks(mark)
        ), _stretches(is_marked, place, first, had, has) AS (
            SELECT false, min(place), min(bucket), sum(had), sum(has) FROM _census GROUP BY floor(log(2, place))
            UNION ALL SELECT true, place, lower(tstzrange(CASE (mark #>> '{start}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((mark #>> '{start}') || ' microseconds')::interval END, CASE (mark #>> '{end}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((mark #>> '{end}') || ' microseconds')::interval END)), (mark ->> 'rows')::numeric, (SELECT coalesce(sum(has), 0) FROM _census WHERE bucket <@ tstzrange(CASE (mark #>> '{start}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((mark #>> '{start}') || ' microseconds')::interval END, CASE (mark #>> '{end}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((mark #>> '{end}') || ' microseconds')::interval END))
            FROM jsonb_array_elements((CAST(_live.progress AS jsonb) -> 'brake') -> 'oldest') WITH ORDINALITY _marks(mark, place)
            WHERE NOT ((CAST(_live.progress AS jsonb) -> 'brake') -> 'has_alibi') = 'true' AND CASE (CAST(_live.progress AS jsonb) #>> '{brake,marked_at}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((CAST(_live.progress AS jsonb) #>> '{brake,marked_at}') || ' microseconds')::interval END > CAST(_live.now AS timestamptz) - interval '12 hours'
        ), _purged AS (
            SELECT is_marked, sum(old.had) AS had, sum(old.had - old.has) AS lost, min(spared) AS spared
            FROM (SELECT *, 1 - has / greatest(had, 1) AS share,
                         coalesce(sum(had) FILTER (WHERE first >= CASE (CAST(_live.progress AS jsonb) #>> '{brake,worn_before}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((CAST(_live.progress AS jsonb) #>> '{brake,worn_before}') || ' microseconds')::interval END) OVER (
                             PARTITION BY is_marked ORDER BY place ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW
                         ), 0) AS spared
                  FROM _stretches) old JOIN _newest new USING (is_marked)
            WHERE share >= 0.001 AND (share >= 0.98 OR 4 * (1 - share) <= least(new.has / greatest(new.had, 1), 1)
                                      OR share * new.had > 10 * (greatest(new.had - new.has, 0) + 1))
            GROUP BY 1
        ), _run AS (
            SELECT edge, min(bucket) AS first, max(bucket) FILTER (WHERE is_before) AS emptied,
                   sum(had) FILTER (WHERE is_before) AS lost,
                   bool_or(has < had AND place = at_edge) AS is_thinned,
                   bool_or(has < had AND place = at_edge + 1 OR has < 0.9 * had AND place > at_edge) AS goes_on
            FROM (SELECT min(bucket), min(place) FROM _census WHERE has > 0) _edge(edge, at_edge),
                 _census, LATERAL (SELECT (bucket < edge) IS NOT FALSE AS is_before) _side
            GROUP BY 1
        ), _held AS MATERIALIZED (
            SELECT CASE
                WHEN loss IS NULL OR NOT ((jsonb_array_length((CAST(_live.progress AS jsonb) -> 'brake') #> '{held,parts}') > 0 OR loss + CASE WHEN ((CAST(_live.progress AS jsonb) -> 'brake') -> 'has_alibi') = 'true' THEN 0 ELSE coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'lost_with_oldest')::bigint, 0) END + coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'worn')::bigint, 0) > 10000 OR coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'nights')::bigint, 0) >= 2 AND loss + CASE WHEN ((CAST(_live.progress AS jsonb) -> 'brake') -> 'has_alibi') = 'true' THEN 0 ELSE coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'lost_with_oldest')::bigint, 0) END >= 10) OR coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'gap_count')::bigint, 0) > 0 AND loss + greatest(coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'lost')::bigint, 0), coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'rows_in_gaps')::bigint, 0)) > 10000) THEN '{}'::tstzmultirange
                WHEN CASE WHEN jsonb_array_length((CAST(_live.progress AS jsonb) -> 'brake') #> '{held,parts}') > 0
                    THEN NOT EXISTS (SELECT FROM _census WHERE has < had AND older <= greatest(10000, coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'lost')::bigint, 0) / 10))
                    ELSE NOT EXISTS (
                        SELECT FROM _purged WHERE spared <= (loss + coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'lost')::bigint, 0)) / 10
                        AND (jsonb_array_length((CAST(_live.progress AS jsonb) -> 'brake') #> '{held,parts}') > 0 OR CASE WHEN ((CAST(_live.progress AS jsonb) -> 'brake') -> 'has_alibi') = 'true' THEN 0 ELSE coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'lost_with_oldest')::bigint, 0) END + CASE WHEN had >= 10000 OR lost + CASE WHEN ((CAST(_live.progress AS jsonb) -> 'brake') -> 'has_alibi') = 'true' THEN 0 ELSE coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'lost_with_oldest')::bigint, 0) END + coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'worn')::bigint, 0) > 1000 THEN loss ELSE lost END + coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'worn')::bigint, 0) > 10000 OR coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'nights')::bigint, 0) >= 2 AND CASE WHEN ((CAST(_live.progress AS jsonb) -> 'brake') -> 'has_alibi') = 'true' THEN 0 ELSE coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'lost_with_oldest')::bigint, 0) END + CASE WHEN had >= 10000 OR lost + CASE WHEN ((CAST(_live.progress AS jsonb) -> 'brake') -> 'has_alibi') = 'true' THEN 0 ELSE coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'lost_with_oldest')::bigint, 0) END + coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'worn')::bigint, 0) > 1000 THEN loss ELSE lost END >= 10)) END
                THEN CASE WHEN coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'gap_count')::bigint, 0) > 0 AND loss + greatest(coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'lost')::bigint, 0), coalesce(((CAST(_live.progress AS jsonb) -> 'brake') ->> 'rows_in_gaps')::bigint, 0)) > 10000 AND EXISTS (SELECT FROM _census WHERE has = 0)
                          THEN CASE WHEN transformd.refuse('the live view can''t be exact, as "gauged" has lost rows, which may have been a purge; run the transform') THEN '{}'::tstzmultirange END ELSE '{}'::tstzmultirange END
                ELSE coalesce((
                    SELECT tstzmultirange(tstzrange(first, greatest(first, CASE WHEN CASE WHEN edge IS NULL OR NOT is_thinned THEN emptied ELSE edge END < CAST('4713-01-01T00:00:00Z BC' AS timestamptz) THEN CAST('4713-01-01T00:00:00Z BC' AS timestamptz) WHEN CASE WHEN edge IS NULL OR NOT is_thinned THEN emptied ELSE edge END >= CAST('290000-01-01T00:00:00Z' AS timestamptz) THEN 'infinity' ELSE (CASE WHEN edge IS NULL OR NOT is_thinned THEN emptied ELSE edge END) + CAST('1:00:00.000000' AS interval) END))) FROM _run
                    WHERE (lost > 10000 OR jsonb_array_length((CAST(_live.progress AS jsonb) -> 'brake') #> '{held,parts}') > 0 AND (lost > 0 OR is_thinned))
                      AND goes_on IS NOT TRUE AND first >= CASE (CAST(_live.progress AS jsonb) #>> '{brake,emptied_before}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((CAST(_live.progress AS jsonb) #>> '{brake,emptied_before}') || ' microseconds')::interval END
                      AND NOT EXISTS (SELECT * 
FROM "public"."ev" 
WHERE "ev"."ts" >= _run.first AND "ev"."ts" < coalesce(_run.edge, CAST('290000-01-01T00:00:00Z' AS timestamptz)))), CASE WHEN transformd.refuse('the live view can''t be exact, as "gauged" has lost rows, which may have been a purge; run the transform') THEN '{}'::tstzmultirange END)
                END AS buckets
            FROM (SELECT -sum(rows) AS loss FROM _growth WHERE rows < 0 AND bucket <@ (CAST(_live.watched AS tstzmultirange) * tstzmultirange(tstzrange(coalesce(CASE (CAST(_live.progress AS jsonb) #>> '{brake,held,parts,-1,1}') WHEN '-18446744073709551616' THEN '-infinity' WHEN '18446744073709551616' THEN 'infinity' ELSE timestamptz 'epoch' + ((CAST(_live.progress AS jsonb) #>> '{brake,held,parts,-1,1}') || ' microseconds')::interval END, '-infinity'), NULL)))) _loss
        ), _replaced AS MATERIALIZED (SELECT (SELECT buckets FROM _rebuilt) - (SELECT buckets FROM _held) AS buckets)
, _new_47ccf75ee958d0ff AS MATERIALIZED (
            SELECT "bucket", "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da" FROM _fresh_47ccf75ee958d0ff WHERE bucket <@ (SELECT buckets FROM _replaced)
            UNION ALL SELECT * FROM (
                SELECT "bucket", "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da" FROM _merged_47ccf75ee958d0ff WHERE NOT ((bucket, id) IN (SELECT * FROM unnest(ARRAY(SELECT bucket FROM _mended), ARRAY(SELECT id FROM _mended))) IS TRUE)
                UNION ALL SELECT "bucket", "id", "n", "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da" FROM _reread_47ccf75ee958d0ff WHERE ((bucket, id) IN (SELECT * FROM unnest(ARRAY(SELECT bucket FROM _mended), ARRAY(SELECT id FROM _mended))) IS TRUE)
                UNION ALL SELECT "bucket", "id", 0::bigint, "s_78bd0160e67d8c99", "s_d5bbcb6ac3b276da" FROM (SELECT _found.bucket, _found.id, _found.n, _found.s_78bd0160e67d8c99, _found.s_d5bbcb6ac3b276da, _found.stale, _found.ctid 
FROM unnest(CAST(ARRAY(SELECT bucket FROM _mended) AS timestamptz[]), CAST(ARRAY(SELECT id FROM _mended) AS bytea[])) AS _listed(_bucket, _id) JOIN LATERAL (SELECT transformd.t4_47ccf75ee958d0ff.bucket AS bucket, transformd.t4_47ccf75ee958d0ff.id AS id, transformd.t4_47ccf75ee958d0ff.n AS n, transformd.t4_47ccf75ee958d0ff.s_78bd0160e67d8c99 AS s_78bd0160e67d8c99, transformd.t4_47ccf75ee958d0ff.s_d5bbcb6ac3b276da AS s_d5bbcb6ac3b276da, transformd.t4_47ccf75ee958d0ff.stale AS stale, transformd.t4_47ccf75ee958d0ff.ctid AS ctid 
FROM transformd.t4_47ccf75ee958d0ff 
WHERE transformd.t4_47ccf75ee958d0ff.bucket = _listed._bucket AND transformd.t4_47ccf75ee958d0ff.id = _listed._id
 LIMIT ALL OFFSET 0) AS _found ON true) _stored WHERE NOT ((bucket, id) IN (SELECT * FROM unnest(ARRAY(SELECT bucket FROM _reread_47ccf75ee958d0ff), ARRAY(SELECT id FROM _reread_47ccf75ee958d0ff))) IS TRUE)
            ) _cells WHERE NOT bucket <@ (SELECT buckets FROM _held))
, _roots AS MATERIALIZED (SELECT *, CAST(NULL AS tid) AS ctid FROM (SELECT * FROM _new_47ccf75ee958d0ff) _cells)
, _rows AS MATERIALIZED (SELECT CAST(nullif("bucket", CAST('-infinity' AS timestamptz)) AS timestamptz) AS c0, CAST("n" AS bigint) AS c1, CAST(coalesce("s_d5bbcb6ac3b276da", 0) AS numeric) AS c2, ("n" > 0) IS true AS "_keep", "bucket", "id", "n", "_cells0"."ctid" AS "_row" 
FROM (SELECT * 
FROM _roots) AS _cells0)
, _gone AS MATERIALIZED (SELECT * FROM _rows WHERE NOT bucket <@ (SELECT buckets FROM _replaced))

        SELECT CAST(NULL AS tid), c0, c1, c2 FROM _rows WHERE _keep
        UNION ALL
        SELECT _row, CAST(NULL AS timestamptz), CAST(NULL AS bigint), CAST(NULL AS numeric) FROM ((SELECT * 
FROM (SELECT "_found"."ctid" 
FROM _gone JOIN LATERAL (SELECT "_dest"."ctid" 
FROM "public"."gauged" AS _dest 
WHERE "hour" = "_gone"."c0"
 LIMIT ALL OFFSET 0) AS _found ON true UNION ALL SELECT "_dest"."ctid" 
FROM "public"."gauged" AS _dest 
WHERE (EXISTS (SELECT * 
FROM _gone 
WHERE _gone.c0 IS NULL)) AND _dest."hour" IS NULL AND (_dest."hour" IS NULL OR _dest."hour" BETWEEN (SELECT min(_gone.c0) AS min_1 
FROM _gone) AND (SELECT max(_gone.c0) AS max_1 
FROM _gone)) AND (coalesce(CAST(_dest."hour" AS timestamptz), CAST('-infinity' AS timestamptz)), CAST('' AS bytea)) IN (SELECT _gone.bucket, _gone.id 
FROM _gone 
WHERE _gone.c0 IS NULL)) AS _all) UNION ALL (SELECT _row FROM (SELECT _found.c0, _found.c1, _found.c2, _found."_row", _found.bucket, _found.id 
FROM unnest(CAST(ARRAY(SELECT lower(_range) FROM unnest((SELECT buckets FROM _replaced)) _range) AS timestamptz[]), CAST(ARRAY(SELECT upper(_range) FROM unnest((SELECT buckets FROM _replaced)) _range) AS timestamptz[])) AS _ranges(_start, _end) JOIN LATERAL (SELECT _dest."hour" AS c0, _dest."doc_count" AS c1, _dest."total" AS c2, "_dest"."ctid" AS "_row", coalesce(CAST(_dest."hour" AS timestamptz), CAST('-infinity' AS timestamptz)) AS bucket, CAST('' AS bytea) AS id 
FROM "public"."gauged" AS _dest 
WHERE _dest."hour" >= "_ranges"."_start" AND _dest."hour" < "_ranges"."_end" UNION ALL SELECT _dest."hour" AS c0, _dest."doc_count" AS c1, _dest."total" AS c2, "_dest"."ctid" AS "_row", coalesce(CAST(_dest."hour" AS timestamptz), CAST('-infinity' AS timestamptz)) AS bucket, CAST('' AS bytea) AS id 
FROM "public"."gauged" AS _dest 
WHERE "_ranges"."_start" = CAST('-infinity' AS timestamptz) AND _dest."hour" IS NULL
 LIMIT ALL OFFSET 0) AS _found ON true) _shown)) _hidden(_row);
                ELSE NULL; END IF;
            EXCEPTION WHEN data_exception OR raise_exception THEN
                -- The message would show a value from the source.
                PERFORM transformd.refuse('the live view can''t be exact, as "gauged" has met a value that it can''t aggregate; run the transform');
            WHEN OTHERS THEN
                -- Without the whole query as its context.
                RAISE USING ERRCODE = SQLSTATE, MESSAGE = SQLERRM;
            END; END IF;
IF NOT NOT EXISTS (
                
    WITH RECURSIVE tree(oid, attached) AS (
        SELECT to_regclass('"public"."ev"'::text)::oid, ''
        UNION ALL
        SELECT i.inhrelid, i.xmin::text
        FROM tree, LATERAL (SELECT inhrelid, xmin FROM pg_inherits WHERE inhparent = tree.oid OFFSET 0) i
    )

                SELECT FROM (SELECT oid FROM tree UNION ALL
                             SELECT unnest(E'{"\\"public\\".\\"gauged\\"","\\"transformd\\".\\"t4_47ccf75ee958d0ff\\""}'::text[])::regclass) t
                LEFT JOIN LATERAL (SELECT * FROM pg_class WHERE oid = t.oid OFFSET 0) c ON true
                WHERE c.oid IS NULL OR nullif(c.relfilenode, 0) IS DISTINCT FROM pg_relation_filenode(c.oid)
                   OR c.relispartition AND pg_partition_root(c.oid) IS DISTINCT FROM pg_partition_root('"public"."ev"')) THEN RAISE serialization_failure USING MESSAGE = 'the live view or a table behind it has changed since this snapshot; try again'; END IF;
END$_$;

CREATE FUNCTION transformd.percentile(sketch bytea, fraction double precision) RETURNS double precision
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    PERFORM transformd.sketch_check(transformd.sketch_kind(sketch), 'percentiles');
    IF fraction NOT BETWEEN 0 AND 1 THEN
        RAISE invalid_parameter_value USING MESSAGE =
            format('the fraction %s is not between 0 and 1; write 0.95 for the 95th percentile', fraction);
    END IF;
    RETURN (transformd.sketch_percentiles(sketch, ARRAY[fraction]))[1];
END $$;

CREATE FUNCTION transformd.refuse(reason text) RETURNS boolean
    LANGUAGE plpgsql PARALLEL SAFE
    AS $$ BEGIN RAISE USING ERRCODE = 'TD001', MESSAGE = reason; END $$;

CREATE FUNCTION transformd.sketch_bins(sketches bytea[]) RETURNS TABLE(bin integer, count bigint)
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    BEGIN ATOMIC
 WITH sized AS (
          SELECT s.s,
             (get_byte(s.s, 18) - ascii('0'::text)) AS width
            FROM unnest(sketch_bins.sketches) s(s)
          OFFSET 0
         ), slabs AS (
          SELECT sized.s,
             sized.width,
             generate_series(0, ((((length(sized.s) - 23) / (2 + (36 * sized.width))) * sized.width) - 1)) AS n
            FROM sized
         ), placed AS (
          SELECT slabs.s,
             slabs.width,
             (23 + ((slabs.n / slabs.width) * (2 + (36 * slabs.width)))) AS at,
             ((slabs.n % slabs.width) * 36) AS slab
            FROM slabs
         ), cut AS (
          SELECT (get_byte(placed.s, placed.at) + (256 * get_byte(placed.s, (placed.at + 1)))) AS page,
             placed.width,
             placed.slab,
             substr(placed.s, ((placed.at + 3) + placed.slab), 36) AS b
            FROM placed
          OFFSET 0
         ), added AS (
          SELECT cut.page,
             cut.width,
             cut.slab,
             ARRAY[sum(get_byte(cut.b, 0)), sum(get_byte(cut.b, 1)), sum(get_byte(cut.b, 2)), sum(get_byte(cut.b, 3)), sum(get_byte(cut.b, 4)), sum(get_byte(cut.b, 5)), sum(get_byte(cut.b, 6)), sum(get_byte(cut.b, 7)), sum(get_byte(cut.b, 8)), sum(get_byte(cut.b, 9)), sum(get_byte(cut.b, 10)), sum(get_byte(cut.b, 11)), sum(get_byte(cut.b, 12)), sum(get_byte(cut.b, 13)), sum(get_byte(cut.b, 14)), sum(get_byte(cut.b, 15)), sum(get_byte(cut.b, 16)), sum(get_byte(cut.b, 17)), sum(get_byte(cut.b, 18)), sum(get_byte(cut.b, 19)), sum(get_byte(cut.b, 20)), sum(get_byte(cut.b, 21)), sum(get_byte(cut.b, 22)), sum(get_byte(cut.b, 23)), sum(get_byte(cut.b, 24)), sum(get_byte(cut.b, 25)), sum(get_byte(cut.b, 26)), sum(get_byte(cut.b, 27)), sum(get_byte(cut.b, 28)), sum(get_byte(cut.b, 29)), sum(get_byte(cut.b, 30)), sum(get_byte(cut.b, 31)), sum(get_byte(cut.b, 32)), sum(get_byte(cut.b, 33)), sum(get_byte(cut.b, 34)), sum(get_byte(cut.b, 35))] AS totals
            FROM cut
           GROUP BY cut.page, cut.width, cut.slab
         )
  SELECT ((((added.page - 2048) * 36) + (((added.slab + t.place) - 1) / added.width)))::integer AS int4,
     (sum((t.total << ((8 * (((added.slab + t.place) - 1) % (added.width)::bigint)))::integer)))::bigint AS sum
    FROM added,
     LATERAL unnest(added.totals) WITH ORDINALITY t(total, place)
   WHERE (t.total > 0)
   GROUP BY (((((added.page - 2048) * 36) + (((added.slab + t.place) - 1) / added.width)))::integer);
END;

CREATE FUNCTION transformd.sketch_check(kind text, wanted text) RETURNS void
    LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    IF kind = 'neither' THEN
        RAISE invalid_parameter_value USING MESSAGE =
            'this is not a sketch; use a column that "keep_sketch: true" gives';
    ELSIF kind <> wanted THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'a sketch of %s stands where one of %s is needed; use the other sketch column', kind, wanted);
    END IF;
END $$;

CREATE FUNCTION transformd.sketch_frames(state bytea) RETURNS TABLE(sign integer, frame bytea)
    LANGUAGE plpgsql IMMUTABLE STRICT ROWS 3 PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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

CREATE FUNCTION transformd.sketch_pack(bins integer[], counts bigint[]) RETURNS bytea
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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

CREATE FUNCTION transformd.sketch_compact_bins(state bytea) RETURNS bytea
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    BEGIN ATOMIC
 WITH frames AS (
          SELECT sketch_frames.sign,
             sketch_frames.frame,
             (get_byte(sketch_frames.frame, 0) = ascii('v'::text)) AS is_raw
            FROM transformd.sketch_frames(sketch_compact_bins.state) sketch_frames(sign, frame)
         ), tops AS (
          SELECT places.sign,
             (((get_byte(places.frame, places.at) << 16) | (get_byte(places.frame, (places.at + 1)) << 8)) | get_byte(places.frame, (places.at + 2))) AS top
            FROM ( SELECT frames.sign,
                     frames.frame,
                     generate_series(5, (length(frames.frame) - 1), 3) AS at
                    FROM frames
                   WHERE frames.is_raw) places
          OFFSET 0
         ), sizes AS (
          SELECT tops.sign,
             ((tops.top >> 23) = 1) AS is_negative,
                 CASE
                     WHEN (((tops.top >> 12) & 2047) = 0) THEN 0
                     ELSE (((((tops.top >> 12) & 2047) * 36) - 1) + width_bucket((4096 + (tops.top & 4095)), ARRAY( SELECT (ceil(((4096)::double precision * ((2)::double precision ^ ((n.n)::double precision / (36)::double precision)))))::integer AS ceil
                        FROM generate_series(0, 35) n(n))))
                 END AS size
            FROM tops
          OFFSET 0
         ), counts(bin, count) AS (
          SELECT
                 CASE
                     WHEN (sizes.size > (2047 * 36)) THEN ((2047 * 36) + 1)
                     WHEN sizes.is_negative THEN (- sizes.size)
                     ELSE sizes.size
                 END AS size,
             (sizes.sign)::bigint AS sign
            FROM sizes
         UNION ALL
          SELECT sketch_bins.bin,
             (packed.sign * sketch_bins.count)
            FROM ( SELECT frames.sign,
                     array_agg((decode(repeat('00'::text, 18), 'hex'::text) || frames.frame)) AS sketches
                    FROM frames
                   WHERE (NOT frames.is_raw)
                   GROUP BY frames.sign) packed,
             LATERAL transformd.sketch_bins(packed.sketches) sketch_bins(bin, count)
         )
  SELECT transformd.sketch_pack(array_agg(bins.bin), array_agg(bins.count)) AS sketch_pack
    FROM ( SELECT counts.bin,
             (sum(counts.count))::bigint AS count
            FROM counts
           GROUP BY counts.bin
          HAVING (sum(counts.count) > (0)::numeric)
           ORDER BY counts.bin) bins;
END;

CREATE FUNCTION transformd.sketch_compact_registers(state bytea) RETURNS bytea
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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

CREATE FUNCTION transformd.sketch_float(bytes bytea) RETURNS double precision
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (SELECT (((1)::double precision + (((b.bits & (((1)::bigint << 52) - 1)))::double precision / ((2)::double precision ^ (52)::double precision))) * ((2)::double precision ^ (((b.bits >> 52) - 1023))::double precision)) FROM (SELECT ((('x'::text || encode(sketch_float.bytes, 'hex'::text)))::bit(64))::bigint AS int8) b(bits) WHERE (((b.bits >> 52) >= 1) AND ((b.bits >> 52) <= 2046)));

CREATE FUNCTION transformd.sketch_greatest(sketches bytea[]) RETURNS bytea
    LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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

CREATE FUNCTION transformd.sketch_hashes(sketches bytea[]) RETURNS bigint[]
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ARRAY(SELECT DISTINCT (((get_byte(places.s, places.at))::bigint << 24) | ((((get_byte(places.s, (places.at + 1)) << 16) | (get_byte(places.s, (places.at + 2)) << 8)) | get_byte(places.s, (places.at + 3))))::bigint) FROM (SELECT s.s, generate_series(CASE get_byte(s.s, 0) WHEN ascii('d'::text) THEN 8197 ELSE 5 END, (length(s.s) - 1), 4) AS at FROM unnest(sketch_hashes.sketches) s(s)) places);

CREATE FUNCTION transformd.sketch_kind(sketch bytea) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN ((length(sketch) > 23) AND (substr(sketch, 1, 1) = '\x71'::bytea)) THEN 'percentiles'::text WHEN ((length(sketch) >= 5) AND (substr(sketch, 1, 1) = ANY (ARRAY['\x73'::bytea, '\x64'::bytea])) AND (substr(sketch, 2, 4) = int4send((length(sketch) - 5)))) THEN 'cardinality'::text WHEN (sketch IS NOT NULL) THEN 'neither'::text ELSE NULL::text END;

CREATE FUNCTION transformd.sketch_merge(sketches bytea[]) RETURNS bytea
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

CREATE FUNCTION transformd.sketch_merge_bins(sketches bytea[]) RETURNS bytea
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    BEGIN ATOMIC
 SELECT ((set_byte('\x712d'::bytea, 1, min(get_byte(s.s, 1))) || decode((min((encode(substr(s.s, 3, 8), 'hex'::text) COLLATE "C")) || min((encode(substr(s.s, 11, 8), 'hex'::text) COLLATE "C"))), 'hex'::text)) || ( SELECT transformd.sketch_pack(array_agg(bins.bin), array_agg(bins.count)) AS sketch_pack
            FROM ( SELECT sketch_bins.bin,
                     sketch_bins.count
                    FROM transformd.sketch_bins(sketch_merge_bins.sketches) sketch_bins(bin, count)
                   ORDER BY sketch_bins.bin) bins))
    FROM unnest(sketch_merge_bins.sketches) s(s);
END;

CREATE FUNCTION transformd.sketch_merge_registers(sketches bytea[]) RETURNS bytea
    LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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

CREATE FUNCTION transformd.sketch_percentiles(sketch bytea, fractions double precision[]) RETURNS double precision[]
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

CREATE FUNCTION transformd.sketch_ranks(hashes bigint[]) RETURNS TABLE(register integer, rank integer)
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    BEGIN ATOMIC
 SELECT ((hash.hash >> 18))::integer AS int4,
     POSITION(('1'::"bit") IN ((((min((hash.hash & (262143)::bigint)))::bit(18))::bit varying || ('1'::"bit")::bit varying))) AS "position"
    FROM unnest(sketch_ranks.hashes) hash(hash)
   GROUP BY (((hash.hash >> 18))::integer);
END;

CREATE FUNCTION transformd.sketch_value(bin integer, is_whole boolean) RETURNS double precision
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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

CREATE FUNCTION transformd.sketch_shares(sketch bytea, limits double precision[]) RETURNS double precision[]
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN ARRAY(SELECT (((100)::double precision * (COALESCE(sum(bins.count) FILTER (WHERE (bins.value <= l.most)), (0)::numeric))::double precision) / (sum(bins.count))::double precision) FROM (SELECT transformd.sketch_value(sketch_bins.bin, (get_byte(sketch_shares.sketch, 1) = 1)) AS value, sketch_bins.count FROM transformd.sketch_bins(ARRAY[sketch_shares.sketch]) sketch_bins(bin, count) OFFSET 0) bins, unnest(sketch_shares.limits) WITH ORDINALITY l(most, place) GROUP BY l.place ORDER BY l.place);

CREATE AGGREGATE transformd.merge(bytea) (
    SFUNC = array_append,
    STYPE = bytea[],
    FINALFUNC = transformd.sketch_merge,
    PARALLEL = safe
);

CREATE TABLE public.daily (
    day timestamp with time zone,
    doc_count bigint,
    v_count bigint,
    v_min bigint,
    v_max bigint,
    v_avg double precision,
    v_sum numeric,
    v_sum_of_squares numeric,
    v_variance double precision,
    v_std_deviation double precision,
    f_count bigint,
    f_min double precision,
    f_max double precision,
    f_avg double precision,
    f_sum double precision,
    f_sum_of_squares double precision,
    f_variance double precision,
    f_std_deviation double precision,
    twice numeric,
    width numeric,
    weighted double precision,
    p_50 double precision,
    kinds bigint,
    last_v bigint,
    large_doc_count bigint,
    large_top double precision,
    size_low bigint,
    size_high bigint,
    tags jsonb,
    before bigint
)
WITH (fillfactor='90');

ALTER TABLE ONLY public.daily REPLICA IDENTITY FULL;

CREATE TABLE public.ev (
    id bigint NOT NULL,
    ts timestamp with time zone,
    k text,
    v integer,
    f double precision,
    tags text[],
    attrs jsonb
);

ALTER TABLE public.ev ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.ev_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.gauged (
    hour timestamp with time zone,
    doc_count bigint,
    total numeric
)
WITH (fillfactor='90');

ALTER TABLE ONLY public.gauged REPLICA IDENTITY FULL;

CREATE VIEW public.gauged_now WITH (security_invoker='true') AS
 WITH changes AS MATERIALIZED (
         SELECT live_1d582f6257.hides,
            live_1d582f6257.c0,
            live_1d582f6257.c1,
            live_1d582f6257.c2
           FROM transformd.live_1d582f6257(row_security_active(('public.gauged'::regclass)::oid)) live_1d582f6257(hides tid, c0 timestamp with time zone, c1 bigint, c2 numeric)
        )
 SELECT gauged.hour,
    gauged.doc_count,
    gauged.total
   FROM public.gauged
  WHERE (NOT (gauged.ctid IN ( SELECT changes.hides
           FROM changes
          WHERE (changes.hides IS NOT NULL))))
UNION ALL
 SELECT changes.c0 AS hour,
    changes.c1 AS doc_count,
    changes.c2 AS total
   FROM changes
  WHERE (changes.hides IS NULL);

CREATE TABLE public.hourly (
    hour timestamp with time zone,
    k text,
    band double precision,
    doc_count bigint,
    v_count bigint,
    v_min bigint,
    v_max bigint,
    v_avg double precision,
    v_sum numeric,
    v_sum_of_squares numeric,
    v_variance double precision,
    v_std_deviation double precision,
    f_count bigint,
    f_min double precision,
    f_max double precision,
    f_avg double precision,
    f_sum double precision,
    f_sum_of_squares double precision,
    f_variance double precision,
    f_std_deviation double precision,
    twice numeric,
    width numeric,
    weighted double precision,
    p_50 double precision,
    kinds bigint,
    last_v bigint,
    large_doc_count bigint,
    large_top double precision,
    size_low bigint,
    size_high bigint,
    tags jsonb,
    before bigint
)
WITH (fillfactor='90');

ALTER TABLE ONLY public.hourly REPLICA IDENTITY FULL;

CREATE TABLE public.kinds (
    k text NOT NULL,
    family text
);

CREATE TABLE public.newest (
    k text,
    id bigint,
    ts timestamp with time zone,
    v integer,
    f double precision,
    tags text[],
    attrs jsonb
)
WITH (fillfactor='90');

ALTER TABLE ONLY public.newest REPLICA IDENTITY FULL;

CREATE TABLE public.priced (
    hour timestamp with time zone,
    family text,
    doc_count bigint,
    cost numeric,
    rise numeric,
    level double precision,
    kinds bigint,
    kinds_sketch bytea
)
WITH (fillfactor='90');

ALTER TABLE ONLY public.priced REPLICA IDENTITY FULL;

CREATE TABLE public.prices (
    k text NOT NULL,
    since timestamp with time zone NOT NULL,
    amount numeric
);

CREATE TABLE public.queried (
    hour timestamp with time zone,
    family text,
    mean numeric,
    stddev double precision,
    large bigint,
    last integer
)
WITH (fillfactor='90');

ALTER TABLE ONLY public.queried REPLICA IDENTITY FULL;

CREATE TABLE transformd.alembic_version (
    version_num character varying(32) NOT NULL
);

CREATE TABLE transformd.built (
    transform integer NOT NULL,
    buckets tstzrange NOT NULL,
    snapshot text,
    statistics json
);

CREATE SEQUENCE transformd.capture_595cfab5bd_alarm
    START WITH 0
    INCREMENT BY 1
    MINVALUE 0
    NO MAXVALUE
    CACHE 1;

CREATE SEQUENCE transformd.capture_595cfab5bd_limit
    START WITH 0
    INCREMENT BY 1
    MINVALUE 0
    NO MAXVALUE
    CACHE 1;

CREATE SEQUENCE transformd.capture_595cfab5bd_number
    START WITH 0
    INCREMENT BY 1
    MINVALUE 0
    NO MAXVALUE
    CACHE 1;

CREATE TABLE transformd.capture_595cfab5bd_readers (
    id text NOT NULL,
    transform text NOT NULL,
    home text NOT NULL,
    role name NOT NULL,
    needs text NOT NULL,
    mark text NOT NULL,
    seen pg_snapshot NOT NULL,
    lapses_at bigint NOT NULL,
    beat bigint NOT NULL,
    next_beat bigint NOT NULL
)
WITH (vacuum_truncate=off);

ALTER TABLE ONLY transformd.capture_595cfab5bd_readers REPLICA IDENTITY FULL;

CREATE TABLE transformd.capture_595cfab5bd_versions (
    catalog oid,
    object oid,
    version bigint,
    stands_for bigint
)
WITH (vacuum_truncate=off);

ALTER TABLE ONLY transformd.capture_595cfab5bd_versions REPLICA IDENTITY FULL;

CREATE SEQUENCE transformd.capture_89fd28ff46_alarm
    START WITH 0
    INCREMENT BY 1
    MINVALUE 0
    NO MAXVALUE
    CACHE 1;

CREATE SEQUENCE transformd.capture_89fd28ff46_limit
    START WITH 0
    INCREMENT BY 1
    MINVALUE 0
    NO MAXVALUE
    CACHE 1;

CREATE SEQUENCE transformd.capture_89fd28ff46_number
    START WITH 0
    INCREMENT BY 1
    MINVALUE 0
    NO MAXVALUE
    CACHE 1;

CREATE TABLE transformd.capture_89fd28ff46_readers (
    id text NOT NULL,
    transform text NOT NULL,
    home text NOT NULL,
    role name NOT NULL,
    needs text NOT NULL,
    mark text NOT NULL,
    seen pg_snapshot NOT NULL,
    lapses_at bigint NOT NULL,
    beat bigint NOT NULL,
    next_beat bigint NOT NULL
)
WITH (vacuum_truncate=off);

ALTER TABLE ONLY transformd.capture_89fd28ff46_readers REPLICA IDENTITY FULL;

CREATE TABLE transformd.capture_89fd28ff46_versions (
    catalog oid,
    object oid,
    version bigint,
    stands_for bigint
)
WITH (vacuum_truncate=off);

ALTER TABLE ONLY transformd.capture_89fd28ff46_versions REPLICA IDENTITY FULL;

CREATE SEQUENCE transformd.capture_a34bd34425_alarm
    START WITH 0
    INCREMENT BY 1
    MINVALUE 0
    NO MAXVALUE
    CACHE 1;

CREATE SEQUENCE transformd.capture_a34bd34425_limit
    START WITH 0
    INCREMENT BY 1
    MINVALUE 0
    NO MAXVALUE
    CACHE 1;

CREATE SEQUENCE transformd.capture_a34bd34425_number
    START WITH 0
    INCREMENT BY 1
    MINVALUE 0
    NO MAXVALUE
    CACHE 1;

CREATE TABLE transformd.capture_a34bd34425_readers (
    id text NOT NULL,
    transform text NOT NULL,
    home text NOT NULL,
    role name NOT NULL,
    needs text NOT NULL,
    mark text NOT NULL,
    seen pg_snapshot NOT NULL,
    lapses_at bigint NOT NULL,
    beat bigint NOT NULL,
    next_beat bigint NOT NULL
)
WITH (vacuum_truncate=off);

ALTER TABLE ONLY transformd.capture_a34bd34425_readers REPLICA IDENTITY FULL;

CREATE TABLE transformd.capture_a34bd34425_versions (
    catalog oid,
    object oid,
    version bigint,
    stands_for bigint
)
WITH (vacuum_truncate=off);

ALTER TABLE ONLY transformd.capture_a34bd34425_versions REPLICA IDENTITY FULL;

CREATE TABLE transformd.definitions (
    number integer NOT NULL,
    id text NOT NULL,
    revision bigint NOT NULL,
    config json NOT NULL,
    refused_config json,
    layout json NOT NULL,
    is_stopped boolean DEFAULT false NOT NULL
);

ALTER TABLE transformd.definitions ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME transformd.definitions_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE transformd.issues (
    transform integer NOT NULL,
    kind text NOT NULL,
    health text NOT NULL,
    message text NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone DEFAULT 'infinity'::timestamp with time zone NOT NULL,
    CONSTRAINT issues_health_check CHECK ((health = ANY (ARRAY['yellow'::text, 'red'::text])))
);

CREATE TABLE transformd.parent_changes (
    transform integer NOT NULL,
    number bigint NOT NULL,
    buckets tstzmultirange NOT NULL,
    cells json
);

ALTER TABLE transformd.parent_changes ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME transformd.parent_changes_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE transformd.progress (
    transform integer NOT NULL,
    state text NOT NULL,
    complete_until timestamp with time zone,
    verified_at timestamp with time zone,
    sealed_before timestamp with time zone,
    detail json NOT NULL
)
WITH (fillfactor='30');

CREATE TABLE transformd.remote_destinations (
    id text NOT NULL,
    url text NOT NULL
);

CREATE TABLE transformd.runs (
    transform integer NOT NULL,
    number bigint NOT NULL,
    kind text NOT NULL,
    checkpoint bigint NOT NULL,
    started_at timestamp with time zone NOT NULL,
    duration_in_ms double precision NOT NULL,
    lower_bound timestamp with time zone,
    upper_bound timestamp with time zone,
    statistics json NOT NULL,
    error text
);

ALTER TABLE transformd.runs ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME transformd.runs_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE VIEW transformd.status AS
 WITH heartbeat AS MATERIALIZED (
         SELECT (remote_destinations.url)::jsonb AS signs
           FROM transformd.remote_destinations
          WHERE (remote_destinations.id = '#heartbeat'::text)
        )
 SELECT d.id,
        CASE
            WHEN d.is_stopped THEN 'stopped'::text
            WHEN i.has_failed THEN 'failed'::text
            ELSE p.state
        END AS state,
        CASE
            WHEN i.is_red THEN 'red'::text
            WHEN (NOT i.is_red) THEN 'yellow'::text
            WHEN ((h.overdue_at < now()) AND (NOT d.is_stopped) AND (p.state <> 'stopped'::text)) THEN 'yellow'::text
            ELSE 'green'::text
        END AS health,
    p.complete_until,
        CASE
            WHEN (h.verified_at > p.verified_at) THEN h.verified_at
            ELSE p.verified_at
        END AS verified_at,
    p.sealed_before
   FROM (((transformd.definitions d
     JOIN transformd.progress p ON ((p.transform = d.number)))
     CROSS JOIN LATERAL ( SELECT bool_or((issues.health = 'red'::text)) AS is_red,
            bool_or(((issues.kind = 'failure'::text) AND (issues.health = 'red'::text))) AS has_failed
           FROM transformd.issues
          WHERE ((issues.transform = d.number) AND (issues.expires_at > now()))) i)
     LEFT JOIN ( SELECT jsonb_each.key AS id,
            to_timestamp(((jsonb_each.value ->> 0))::double precision) AS overdue_at,
            to_timestamp(((jsonb_each.value ->> 1))::double precision) AS verified_at
           FROM heartbeat,
            LATERAL jsonb_each(heartbeat.signs) jsonb_each(key, value)) h ON ((h.id = d.id)));

CREATE TABLE transformd.t1_686f03a4eefe688c (
    bucket timestamp with time zone NOT NULL,
    id bytea NOT NULL,
    origin timestamp with time zone NOT NULL,
    k1 text,
    k2 double precision,
    n bigint,
    s_80bbd782c874b0ae bigint,
    stale boolean NOT NULL
)
WITH (fillfactor='90');

CREATE TABLE transformd.t1_a474b3c11674a8d9 (
    bucket timestamp with time zone NOT NULL,
    id bytea NOT NULL,
    k1 text,
    k2 double precision,
    n bigint,
    s_78bd0160e67d8c99 bigint,
    s_1f86fc3285a49132 bigint,
    s_76ed46d601d52bdf bigint,
    s_d5bbcb6ac3b276da numeric,
    s_812c293a4bce7aff numeric,
    s_f7ab82c63c7f0074 numeric,
    s_e94c5328459edec1 bigint,
    s_987a6e27221d32c4 double precision,
    s_f76d63e709a232e3 double precision,
    s_ff3dbacff70dba5d double precision,
    s_55a126d148a659de double precision,
    s_635ff72d309a37d5 numeric,
    s_7ab03b0a0de260c8 numeric,
    s_78937f4375ae3da7 bigint,
    s_263333a2388b7be0 numeric,
    s_de1f4b982f9e33e3 bigint,
    s_73c50ab8763f5c82 numeric,
    s_b4f88238c6d7d902 bigint,
    s_f41ba0bfab41f14a bigint,
    s_a38147a4b5eec49e double precision,
    s_80ed73b72ddb9c4d double precision,
    s_250ca9d82129df92 bigint,
    s_9282d8da4dfa443b numeric,
    s_95ec5d3d2881f210 bytea,
    s_4ebe2eb8156a1309 double precision,
    s_24874fd3ce86ca61 double precision,
    s_ad4ecd65a0a79e3b double precision[],
    s_d146578de6b68e15 bytea,
    s_f7de28f0cb045053 bigint,
    s_5ee88bbba6aa24e7 jsonb,
    s_b7a075373b8c66de bigint,
    s_acc18b1335942242 double precision,
    s_4ae43e07e5c06d2e bigint,
    s_92840214ef61c74a bigint,
    stale boolean NOT NULL
)
WITH (fillfactor='90', toast_tuple_target='8160');
ALTER TABLE ONLY transformd.t1_a474b3c11674a8d9 ALTER COLUMN s_95ec5d3d2881f210 SET STORAGE EXTERNAL;
ALTER TABLE ONLY transformd.t1_a474b3c11674a8d9 ALTER COLUMN s_d146578de6b68e15 SET STORAGE EXTERNAL;

CREATE TABLE transformd.t1_bc8c2042cfd92b1d (
    bucket timestamp with time zone NOT NULL,
    id bytea NOT NULL,
    inner_id bytea NOT NULL,
    k1 text,
    k2 double precision,
    k3 text,
    n bigint,
    stale boolean NOT NULL
)
WITH (fillfactor='90');

CREATE TABLE transformd.t1_lock (
);

CREATE TABLE transformd.t2_a77fca2ab1bc4dcd (
    bucket timestamp with time zone NOT NULL,
    id bytea NOT NULL,
    k0 text,
    n bigint,
    s_b6644bf3c9b13b37 jsonb,
    stale boolean NOT NULL
)
WITH (fillfactor='90');

CREATE TABLE transformd.t2_lock (
);

CREATE TABLE transformd.t3_8307e57adb3d8f6f (
    bucket timestamp with time zone NOT NULL,
    id bytea NOT NULL,
    k1 text,
    n bigint,
    s_76b5c737a05407c9 bigint,
    s_5c28b04fe0a56f92 numeric,
    s_c0c5a86ec03180ef numeric[],
    s_36ce255dba4b2be9 numeric[],
    s_d146578de6b68e15 bytea,
    s_f7de28f0cb045053 bigint,
    stale boolean NOT NULL
)
WITH (fillfactor='90', toast_tuple_target='8160');
ALTER TABLE ONLY transformd.t3_8307e57adb3d8f6f ALTER COLUMN s_d146578de6b68e15 SET STORAGE EXTERNAL;

CREATE TABLE transformd.t3_lock (
);

CREATE TABLE transformd.t4_47ccf75ee958d0ff (
    bucket timestamp with time zone NOT NULL,
    id bytea NOT NULL,
    n bigint,
    s_78bd0160e67d8c99 bigint,
    s_d5bbcb6ac3b276da numeric,
    stale boolean NOT NULL
)
WITH (fillfactor='90');

CREATE TABLE transformd.t4_lock (
);

CREATE TABLE transformd.t5_8307e57adb3d8f6f (
    bucket timestamp with time zone NOT NULL,
    id bytea NOT NULL,
    k1 text,
    n bigint,
    s_653657c9140041d0 bigint,
    s_78bd0160e67d8c99 bigint,
    s_d5bbcb6ac3b276da numeric,
    s_e94c5328459edec1 bigint,
    s_635ff72d309a37d5 numeric,
    s_7ab03b0a0de260c8 numeric,
    s_794df580984400da bigint,
    s_c8db369579676574 jsonb,
    stale boolean NOT NULL
)
WITH (fillfactor='90');

CREATE TABLE transformd.t5_lock (
);

CREATE TABLE transformd.t6_1286f41cf1ff04fa (
    bucket timestamp with time zone NOT NULL,
    id bytea NOT NULL,
    origin timestamp with time zone NOT NULL,
    n bigint,
    s_80bbd782c874b0ae bigint,
    stale boolean NOT NULL
)
WITH (fillfactor='90');

CREATE TABLE transformd.t6_4fb7eb487578bc4f (
    bucket timestamp with time zone NOT NULL,
    id bytea NOT NULL,
    inner_id bytea NOT NULL,
    k1 text,
    n bigint,
    stale boolean NOT NULL
)
WITH (fillfactor='90');

CREATE TABLE transformd.t6_b60bf8a1b6222993 (
    bucket timestamp with time zone NOT NULL,
    id bytea NOT NULL,
    n bigint,
    s_78bd0160e67d8c99 bigint,
    s_1f86fc3285a49132 bigint,
    s_76ed46d601d52bdf bigint,
    s_d5bbcb6ac3b276da numeric,
    s_812c293a4bce7aff numeric,
    s_f7ab82c63c7f0074 numeric,
    s_e94c5328459edec1 bigint,
    s_987a6e27221d32c4 double precision,
    s_f76d63e709a232e3 double precision,
    s_ff3dbacff70dba5d double precision,
    s_55a126d148a659de double precision,
    s_635ff72d309a37d5 numeric,
    s_7ab03b0a0de260c8 numeric,
    s_78937f4375ae3da7 bigint,
    s_263333a2388b7be0 numeric,
    s_de1f4b982f9e33e3 bigint,
    s_73c50ab8763f5c82 numeric,
    s_b4f88238c6d7d902 bigint,
    s_f41ba0bfab41f14a bigint,
    s_a38147a4b5eec49e double precision,
    s_80ed73b72ddb9c4d double precision,
    s_250ca9d82129df92 bigint,
    s_9282d8da4dfa443b numeric,
    s_95ec5d3d2881f210 bytea,
    s_4ebe2eb8156a1309 double precision,
    s_24874fd3ce86ca61 double precision,
    s_ad4ecd65a0a79e3b double precision[],
    s_d146578de6b68e15 bytea,
    s_f7de28f0cb045053 bigint,
    s_5ee88bbba6aa24e7 jsonb,
    s_b7a075373b8c66de bigint,
    s_acc18b1335942242 double precision,
    s_4ae43e07e5c06d2e bigint,
    s_92840214ef61c74a bigint,
    stale boolean NOT NULL
)
WITH (fillfactor='90', toast_tuple_target='8160');
ALTER TABLE ONLY transformd.t6_b60bf8a1b6222993 ALTER COLUMN s_95ec5d3d2881f210 SET STORAGE EXTERNAL;
ALTER TABLE ONLY transformd.t6_b60bf8a1b6222993 ALTER COLUMN s_d146578de6b68e15 SET STORAGE EXTERNAL;

CREATE TABLE transformd.t6_lock (
);

INSERT INTO public.daily VALUES ('2024-12-31 23:00:00+00', 4, 4, 1, 9, 4.75, 19, 127, 9.1875, 3.031088913245535, 3, 1.5, 4, 2.6666666666666665, 8, 24.5, 1.0555555555555556, 1.0274023338281628, 38, 2.0000000000000000, 3.28125, 2.495864414459849, 4, 9, 2, 4, 2, 2, '{"x": 3, "y": 1}', 4);

INSERT INTO public.ev OVERRIDING SYSTEM VALUE VALUES (4, '2025-01-01 11:05:00+00', 'a', 9, 4, '{x}', '{}');

INSERT INTO public.gauged VALUES ('2025-01-01 11:00:00+00', 1, 9);
INSERT INTO public.gauged VALUES ('2025-01-01 10:00:00+00', 3, 10);

INSERT INTO public.hourly VALUES ('2025-01-01 10:00:00+00', NULL, 0, 1, 1, 3, 3, 3, 3, 9, 0, 0, 0, NULL, NULL, NULL, 0, NULL, NULL, NULL, 6, NULL, NULL, NULL, 1, 3, 0, NULL, 1, 0, '{}', 0);
INSERT INTO public.hourly VALUES ('2025-01-01 10:00:00+00', 'a', 0, 2, 2, 1, 6, 3.5, 7, 37, 6.25, 2.5, 2, 1.5, 2.5, 2, 4, 8.5, 0.25, 0.5, 14, 2.0000000000000000, 2.357142857142857, 2.0043932376983595, 2, 6, 1, 2.5, 1, 1, '{"x": 2, "y": 1}', 0);
INSERT INTO public.hourly VALUES ('2025-01-01 11:00:00+00', 'a', 0, 1, 1, 9, 9, 9, 9, 81, 0, 0, 1, 4, 4, 4, 4, 16, 0, 0, 18, NULL, 4, 4.038684719535784, 1, 9, 1, 4, 0, 1, '{"x": 1}', 2);

INSERT INTO public.kinds VALUES ('a', 'first');

INSERT INTO public.newest VALUES ('a', 4, '2025-01-01 11:05:00+00', 9, 4, '{x}', '{}');

INSERT INTO public.priced VALUES ('2025-01-01 10:00:00+00', NULL, 1, 0, 0, NULL, 1, '\x73000000048f0751d8');
INSERT INTO public.priced VALUES ('2025-01-01 10:00:00+00', 'first', 2, 14, 5, 2.9613636363636364, 2, '\x7300000008da61aaf9ff76086c');
INSERT INTO public.priced VALUES ('2025-01-01 11:00:00+00', 'first', 1, 27, 3, 3.925, 1, '\x7300000004dff0d2c0');

INSERT INTO public.prices VALUES ('a', '2025-01-01 00:00:00+00', 2);
INSERT INTO public.prices VALUES ('a', '2025-01-01 11:00:00+00', 5);

INSERT INTO public.queried VALUES ('2025-01-01 11:00:00+00', 'first', 9.0, NULL, 1, 9);
INSERT INTO public.queried VALUES ('2025-01-01 10:00:00+00', 'first', 3.5, 0.7071067811865476, 1, 6);

INSERT INTO transformd.alembic_version VALUES ('0002');

INSERT INTO transformd.capture_595cfab5bd_log VALUES ('802', '2027-01-04 23:20:11.138138+00', '{3,a,"2025-01-01 11:00:00+00"}', '{5,a,"2025-01-01 11:00:00+00"}', NULL, NULL, 16403);

INSERT INTO transformd.capture_595cfab5bd_readers VALUES ('f6d3318f2c', 'priced', '', 'app', '{"values":[{"column":"amount","type":"numeric","paths":[]},{"column":"k","type":"text","paths":[]},{"column":"since","type":"timestamp with time zone","paths":[]}],"synced":null,"bucketed":null}', '53ef5f212783787c', '748:748:', 500000, 0, 0);

INSERT INTO transformd.capture_89fd28ff46_readers VALUES ('f6d3318f2c', 'priced', '', 'app', '{"values":[{"column":"family","type":"text","paths":[]},{"column":"k","type":"text","paths":[]}],"synced":null,"bucketed":null}', '976b90b8b94ba6f6', '747:747:', 500000, 0, 0);

INSERT INTO transformd.capture_a34bd34425_readers VALUES ('24ed4387d0', 'hourly', '', 'app', '{"values":[{"column":"attrs","type":"jsonb","paths":[["w"]]},{"column":"f","type":"double precision","paths":[]},{"column":"id","type":"bigint","paths":[]},{"column":"k","type":"text","paths":[]},{"column":"tags","type":"text[]","paths":[]},{"column":"ts","type":"timestamp with time zone","paths":[]},{"column":"v","type":"integer","paths":[]}],"synced":{"column":"ts","type":"timestamp with time zone","epoch":null},"bucketed":{"column":"ts","type":"timestamp with time zone","epoch":null}}', '444f642be0396580', '791:791:', 500000, 0, 0);
INSERT INTO transformd.capture_a34bd34425_readers VALUES ('f6d3318f2c', 'priced', '', 'app', '{"values":[{"column":"f","type":"double precision","paths":[]},{"column":"id","type":"bigint","paths":[]},{"column":"k","type":"text","paths":[]},{"column":"ts","type":"timestamp with time zone","paths":[]},{"column":"v","type":"integer","paths":[]}],"synced":{"column":"ts","type":"timestamp with time zone","epoch":null},"bucketed":{"column":"ts","type":"timestamp with time zone","epoch":null}}', '176ca674784a07a4', '794:794:', 500000, 0, 0);
INSERT INTO transformd.capture_a34bd34425_readers VALUES ('1d582f6257', 'gauged', '', 'app', '{"values":[{"column":"ts","type":"timestamp with time zone","paths":[]},{"column":"v","type":"integer","paths":[]}],"synced":{"column":"ts","type":"timestamp with time zone","epoch":null},"bucketed":{"column":"ts","type":"timestamp with time zone","epoch":null}}', '352644203e55ead6', '796:796:', 500000, 0, 0);

INSERT INTO transformd.capture_a34bd34425_versions VALUES (1255, 16604, 757, 732);
INSERT INTO transformd.capture_a34bd34425_versions VALUES (1259, 16592, 757, 732);

INSERT INTO transformd.definitions OVERRIDING SYSTEM VALUE VALUES (1, 'hourly', 3, '{"id": "hourly", "source": {"table": "ev", "query": {"bool": {"must_not": [{"term": {"k": {"value": "hidden"}}}]}}, "retention": "forever"}, "sync": {"capture": "triggers", "time": {"field": "ts"}}, "pivot": {"group_by": {"hour": {"date_histogram": {"field": "ts", "calendar_interval": "1h", "time_zone": "Europe/Berlin"}}, "k": {"terms": {"field": "k"}}, "band": {"histogram": {"field": "v", "interval": 100.0}}}, "aggregations": {"v": {"extended_stats": {"field": "v"}}, "f": {"extended_stats": {"field": "f"}}, "twice": {"sum": {"script": {"source": "doc[''v''].value * 2"}}}, "width": {"avg": {"field": "attrs.w"}}, "weighted": {"weighted_avg": {"value": {"field": "f"}, "weight": {"field": "v"}}}, "p": {"percentiles": {"field": "f", "approximate": true, "percents": [50.0]}}, "kinds": {"cardinality": {"field": "v", "approximate": true}}, "last": {"top_metrics": {"metrics": [{"field": "v"}], "sort": [{"field": "ts", "order": "desc"}]}}, "large": {"filter": {"range": {"v": {"gte": 5}}}, "aggregations": {"top": {"max": {"field": "f"}}}}, "size": {"range": {"field": "v", "ranges": [{"key": "low", "to": 5}, {"key": "high", "from": 5}]}}, "tags": {"terms": {"field": "tags"}}, "before": {"time_shift": {"field": "ts", "shift": "-1h"}}}}}', NULL, '{"token":"24ed4387d0","dest":{"schema":"public","name":"hourly","oid":16566,"columns":{"hour":{"sql_type":"timestamptz","meaning":"round 3600000000us calendar Europe/Berlin 0(\"ts\") or none","is_key":true,"formula":""},"k":{"sql_type":"text","meaning":"\"k\" or none","is_key":true,"formula":""},"band":{"sql_type":"double precision","meaning":"histogram 100.0 0.0(\"v\") or none","is_key":true,"formula":""},"doc_count":{"sql_type":"bigint","meaning":"count","is_key":false,"formula":"46a3ae93aa7a8b98"},"v_count":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"0c32748ae7aeaa73"},"v_min":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"c11302f8c5067b43"},"v_max":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"e0fff9795c560144"},"v_avg":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"2233c4204d818d09"},"v_sum":{"sql_type":"numeric","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"155ee997e7667c02"},"v_sum_of_squares":{"sql_type":"numeric","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"f0e9ad4f35b9fab7"},"v_variance":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"9e9567655f890853"},"v_std_deviation":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"89f53b83b8569ab5"},"f_count":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"53a8484cf98e76fc"},"f_min":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"fd67ce16ba290c76"},"f_max":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"4b9a73e12197b35f"},"f_avg":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"79241708b11b0951"},"f_sum":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"5ae8e97ea42890d9"},"f_sum_of_squares":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"6292d11125c8ea4f"},"f_variance":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"ec6114e6d1aa977a"},"f_std_deviation":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"a662db5d63fdf46c"},"twice":{"sql_type":"numeric","meaning":"{\"sum\": {\"script\": {\"source\": \"doc[''v''].value * 2\"}}}","is_key":false,"formula":"ef13df5fffb63e23"},"width":{"sql_type":"numeric","meaning":"{\"avg\": {\"field\": \"attrs.w\"}}","is_key":false,"formula":"c695982676ff33e5"},"weighted":{"sql_type":"double precision","meaning":"{\"weighted_avg\": {\"value\": {\"field\": \"f\"}, \"weight\": {\"field\": \"v\"}}}","is_key":false,"formula":"035ad9e505245de4"},"p_50":{"sql_type":"double precision","meaning":"{\"percentiles\": {\"approximate\": true, \"field\": \"f\", \"percents\": [50.0]}}","is_key":false,"formula":"3ef47fcbfe77eab4"},"kinds":{"sql_type":"bigint","meaning":"{\"cardinality\": {\"approximate\": true, \"field\": \"v\"}}","is_key":false,"formula":"1a8bd5e9bd4ac0de"},"last_v":{"sql_type":"bigint","meaning":"{\"top_metrics\": {\"metrics\": [{\"field\": \"v\"}], \"sort\": [{\"field\": \"ts\", \"order\": \"desc\"}]}}","is_key":false,"formula":"1a2cddd9eaab2c2e"},"large_doc_count":{"sql_type":"bigint","meaning":"{\"aggregations\": {\"top\": {\"max\": {\"field\": \"f\"}}}, \"filter\": {\"range\": {\"v\": {\"gte\": 5}}}}","is_key":false,"formula":"4074966705bc7356"},"large_top":{"sql_type":"double precision","meaning":"{\"aggregations\": {\"top\": {\"max\": {\"field\": \"f\"}}}, \"filter\": {\"range\": {\"v\": {\"gte\": 5}}}}","is_key":false,"formula":"9d71d8f45a482c14"},"size_low":{"sql_type":"bigint","meaning":"{\"range\": {\"field\": \"v\", \"ranges\": [{\"key\": \"low\", \"to\": 5}, {\"from\": 5, \"key\": \"high\"}]}}","is_key":false,"formula":"3f1c6fc01b7e7aac"},"size_high":{"sql_type":"bigint","meaning":"{\"range\": {\"field\": \"v\", \"ranges\": [{\"key\": \"low\", \"to\": 5}, {\"from\": 5, \"key\": \"high\"}]}}","is_key":false,"formula":"2f7e8de6bba06009"},"tags":{"sql_type":"jsonb","meaning":"{\"terms\": {\"field\": \"tags\"}}","is_key":false,"formula":"351702fd939c8d21"},"before":{"sql_type":"bigint","meaning":"{\"time_shift\": {\"field\": \"ts\", \"shift\": \"-1h\"}}","is_key":false,"formula":"8638f810af497816"}},"long_keys":false,"file":16566,"default_name":null,"readers":[]},"table":{"schema":"public","name":"ev","columns":{"id":{"name":"id","base_type":"int8","declared_type":"bigint","is_array":false,"not_null":true,"collation":null,"exact_equality":true,"number":1,"is_virtual":false},"ts":{"name":"ts","base_type":"timestamptz","declared_type":"timestamp with time zone","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":2,"is_virtual":false},"k":{"name":"k","base_type":"text","declared_type":"text","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":3,"is_virtual":false},"v":{"name":"v","base_type":"int4","declared_type":"integer","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":4,"is_virtual":false},"f":{"name":"f","base_type":"float8","declared_type":"double precision","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":5,"is_virtual":false},"tags":{"name":"tags","base_type":"text","declared_type":"text[]","is_array":true,"not_null":false,"collation":null,"exact_equality":true,"number":6,"is_virtual":false},"attrs":{"name":"attrs","base_type":"jsonb","declared_type":"jsonb","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":7,"is_virtual":false}},"primary_key":["id"],"sql_results":{},"formulas":{},"select":null,"former_names":{},"holds_raw_bytes":false,"edition":3,"first_edition":3,"single_keys":[],"lookups":{},"known_as":""},"table_oid":16387,"compiled_at":1799104807048047,"meaning":"c086570ccd536eba","formula":"c086570ccd536eba","tables":{"t1_a474b3c11674a8d9":{"bucket":"timestamptz","id":"bytea","k1":"text","k2":"double precision","n":"bigint","s_78bd0160e67d8c99":"bigint","s_1f86fc3285a49132":"bigint","s_76ed46d601d52bdf":"bigint","s_d5bbcb6ac3b276da":"numeric","s_812c293a4bce7aff":"numeric","s_f7ab82c63c7f0074":"numeric","s_e94c5328459edec1":"bigint","s_987a6e27221d32c4":"double precision","s_f76d63e709a232e3":"double precision","s_ff3dbacff70dba5d":"double precision","s_55a126d148a659de":"double precision","s_635ff72d309a37d5":"numeric","s_7ab03b0a0de260c8":"numeric","s_78937f4375ae3da7":"bigint","s_263333a2388b7be0":"numeric","s_de1f4b982f9e33e3":"bigint","s_73c50ab8763f5c82":"numeric","s_b4f88238c6d7d902":"bigint","s_f41ba0bfab41f14a":"bigint","s_a38147a4b5eec49e":"double precision","s_80ed73b72ddb9c4d":"double precision","s_250ca9d82129df92":"bigint","s_9282d8da4dfa443b":"numeric","s_95ec5d3d2881f210":"bytea","s_4ebe2eb8156a1309":"double precision","s_24874fd3ce86ca61":"double precision","s_ad4ecd65a0a79e3b":"double precision[]","s_d146578de6b68e15":"bytea","s_f7de28f0cb045053":"bigint","s_5ee88bbba6aa24e7":"jsonb","s_b7a075373b8c66de":"bigint","s_acc18b1335942242":"double precision","s_4ae43e07e5c06d2e":"bigint","s_92840214ef61c74a":"bigint"},"t1_686f03a4eefe688c":{"bucket":"timestamptz","id":"bytea","origin":"timestamptz","k1":"text","k2":"double precision","n":"bigint","s_80bbd782c874b0ae":"bigint"},"t1_bc8c2042cfd92b1d":{"bucket":"timestamptz","id":"bytea","inner_id":"bytea","k1":"text","k2":"double precision","k3":"text","n":"bigint"}},"columns":{"hour":{"sql_type":"timestamptz","meaning":"round 3600000000us calendar Europe/Berlin 0(\"ts\") or none","is_key":true,"formula":""},"k":{"sql_type":"text","meaning":"\"k\" or none","is_key":true,"formula":""},"band":{"sql_type":"double precision","meaning":"histogram 100.0 0.0(\"v\") or none","is_key":true,"formula":""},"doc_count":{"sql_type":"bigint","meaning":"count","is_key":false,"formula":"46a3ae93aa7a8b98"},"v_count":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"0c32748ae7aeaa73"},"v_min":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"c11302f8c5067b43"},"v_max":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"e0fff9795c560144"},"v_avg":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"2233c4204d818d09"},"v_sum":{"sql_type":"numeric","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"155ee997e7667c02"},"v_sum_of_squares":{"sql_type":"numeric","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"f0e9ad4f35b9fab7"},"v_variance":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"9e9567655f890853"},"v_std_deviation":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"89f53b83b8569ab5"},"f_count":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"53a8484cf98e76fc"},"f_min":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"fd67ce16ba290c76"},"f_max":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"4b9a73e12197b35f"},"f_avg":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"79241708b11b0951"},"f_sum":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"5ae8e97ea42890d9"},"f_sum_of_squares":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"6292d11125c8ea4f"},"f_variance":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"ec6114e6d1aa977a"},"f_std_deviation":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"a662db5d63fdf46c"},"twice":{"sql_type":"numeric","meaning":"{\"sum\": {\"script\": {\"source\": \"doc[''v''].value * 2\"}}}","is_key":false,"formula":"ef13df5fffb63e23"},"width":{"sql_type":"numeric","meaning":"{\"avg\": {\"field\": \"attrs.w\"}}","is_key":false,"formula":"c695982676ff33e5"},"weighted":{"sql_type":"double precision","meaning":"{\"weighted_avg\": {\"value\": {\"field\": \"f\"}, \"weight\": {\"field\": \"v\"}}}","is_key":false,"formula":"035ad9e505245de4"},"p_50":{"sql_type":"double precision","meaning":"{\"percentiles\": {\"approximate\": true, \"field\": \"f\", \"percents\": [50.0]}}","is_key":false,"formula":"3ef47fcbfe77eab4"},"kinds":{"sql_type":"bigint","meaning":"{\"cardinality\": {\"approximate\": true, \"field\": \"v\"}}","is_key":false,"formula":"1a8bd5e9bd4ac0de"},"last_v":{"sql_type":"bigint","meaning":"{\"top_metrics\": {\"metrics\": [{\"field\": \"v\"}], \"sort\": [{\"field\": \"ts\", \"order\": \"desc\"}]}}","is_key":false,"formula":"1a2cddd9eaab2c2e"},"large_doc_count":{"sql_type":"bigint","meaning":"{\"aggregations\": {\"top\": {\"max\": {\"field\": \"f\"}}}, \"filter\": {\"range\": {\"v\": {\"gte\": 5}}}}","is_key":false,"formula":"4074966705bc7356"},"large_top":{"sql_type":"double precision","meaning":"{\"aggregations\": {\"top\": {\"max\": {\"field\": \"f\"}}}, \"filter\": {\"range\": {\"v\": {\"gte\": 5}}}}","is_key":false,"formula":"9d71d8f45a482c14"},"size_low":{"sql_type":"bigint","meaning":"{\"range\": {\"field\": \"v\", \"ranges\": [{\"key\": \"low\", \"to\": 5}, {\"from\": 5, \"key\": \"high\"}]}}","is_key":false,"formula":"3f1c6fc01b7e7aac"},"size_high":{"sql_type":"bigint","meaning":"{\"range\": {\"field\": \"v\", \"ranges\": [{\"key\": \"low\", \"to\": 5}, {\"from\": 5, \"key\": \"high\"}]}}","is_key":false,"formula":"2f7e8de6bba06009"},"tags":{"sql_type":"jsonb","meaning":"{\"terms\": {\"field\": \"tags\"}}","is_key":false,"formula":"351702fd939c8d21"},"before":{"sql_type":"bigint","meaning":"{\"time_shift\": {\"field\": \"ts\", \"shift\": \"-1h\"}}","is_key":false,"formula":"8638f810af497816"}},"unfilled":{},"filling":{},"refilling":{"parts":[]},"removed":{},"unsealed_rows":{},"restraint":null,"upgraded_at":0,"is_published":true,"source":{"stamp":"-4626121020778644273 5213954427909834102 -210724734 -2071637496 -876987871 1464 729","shape":"8f9aba6b1e06e084","capture":"eb6036fdb7324f71","members":{"16387":{"stamp":"16387  2196","start":-18446744073709551616,"end":18446744073709551616,"has_timeless":false}},"log":{"capture":"a34bd34425","reader":"24ed4387d0","slots":{"attrs":1,"f":2,"id":3,"k":4,"tags":5,"ts":6,"v":7},"takes_all":false},"others":{}},"children":{"daily":6},"follows":[],"has_row_security":false,"settings":{"search_path":"\"public\""}}', false);
INSERT INTO transformd.definitions OVERRIDING SYSTEM VALUE VALUES (2, 'newest', 2, '{"id": "newest", "source": {"table": "ev"}, "sync": {"time": {"field": "ts"}}, "latest": {"unique_key": ["k"], "sort": ["ts"]}}', NULL, '{"token":"87bfd65b8e","dest":{"schema":"public","name":"newest","oid":16625,"columns":{"k":{"sql_type":"text","meaning":"\"k\" or none","is_key":true,"formula":""},"id":{"sql_type":"bigint","meaning":"[\"id\", [\"ts\"]]","is_key":false,"formula":"05a4d93573d1a936"},"ts":{"sql_type":"timestamptz","meaning":"[\"ts\", [\"ts\"]]","is_key":false,"formula":"23586218076c00d2"},"v":{"sql_type":"integer","meaning":"[\"v\", [\"ts\"]]","is_key":false,"formula":"b2b97a8a23c580ca"},"f":{"sql_type":"double precision","meaning":"[\"f\", [\"ts\"]]","is_key":false,"formula":"1140308a557e2d4b"},"tags":{"sql_type":"text[]","meaning":"[\"tags\", [\"ts\"]]","is_key":false,"formula":"a179f070bbc236d4"},"attrs":{"sql_type":"jsonb","meaning":"[\"attrs\", [\"ts\"]]","is_key":false,"formula":"149d2dcf8bf0ad00"}},"long_keys":false,"file":16625,"default_name":null,"readers":[]},"table":{"schema":"public","name":"ev","columns":{"id":{"name":"id","base_type":"int8","declared_type":"bigint","is_array":false,"not_null":true,"collation":null,"exact_equality":true,"number":1,"is_virtual":false},"ts":{"name":"ts","base_type":"timestamptz","declared_type":"timestamp with time zone","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":2,"is_virtual":false},"k":{"name":"k","base_type":"text","declared_type":"text","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":3,"is_virtual":false},"v":{"name":"v","base_type":"int4","declared_type":"integer","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":4,"is_virtual":false},"f":{"name":"f","base_type":"float8","declared_type":"double precision","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":5,"is_virtual":false},"tags":{"name":"tags","base_type":"text","declared_type":"text[]","is_array":true,"not_null":false,"collation":null,"exact_equality":true,"number":6,"is_virtual":false},"attrs":{"name":"attrs","base_type":"jsonb","declared_type":"jsonb","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":7,"is_virtual":false}},"primary_key":["id"],"sql_results":{},"formulas":{},"select":null,"former_names":{},"holds_raw_bytes":false,"edition":3,"first_edition":3,"single_keys":[],"lookups":{},"known_as":""},"table_oid":16387,"compiled_at":1799104807786355,"meaning":"6c8e3a39e74c0dfd","formula":"6c8e3a39e74c0dfd","tables":{"t2_a77fca2ab1bc4dcd":{"bucket":"timestamptz","id":"bytea","k0":"text","n":"bigint","s_b6644bf3c9b13b37":"jsonb"}},"columns":{"k":{"sql_type":"text","meaning":"\"k\" or none","is_key":true,"formula":""},"id":{"sql_type":"bigint","meaning":"[\"id\", [\"ts\"]]","is_key":false,"formula":"05a4d93573d1a936"},"ts":{"sql_type":"timestamptz","meaning":"[\"ts\", [\"ts\"]]","is_key":false,"formula":"23586218076c00d2"},"v":{"sql_type":"integer","meaning":"[\"v\", [\"ts\"]]","is_key":false,"formula":"b2b97a8a23c580ca"},"f":{"sql_type":"double precision","meaning":"[\"f\", [\"ts\"]]","is_key":false,"formula":"1140308a557e2d4b"},"tags":{"sql_type":"text[]","meaning":"[\"tags\", [\"ts\"]]","is_key":false,"formula":"a179f070bbc236d4"},"attrs":{"sql_type":"jsonb","meaning":"[\"attrs\", [\"ts\"]]","is_key":false,"formula":"149d2dcf8bf0ad00"}},"unfilled":{},"filling":{},"refilling":{"parts":[]},"removed":{},"unsealed_rows":{},"restraint":null,"upgraded_at":0,"is_published":true,"source":{"stamp":"2444053154274516254 5213954427909834102","shape":"8f9aba6b1e06e084","capture":"","members":{"16387":{"stamp":"16387 ","start":-18446744073709551616,"end":18446744073709551616,"has_timeless":false}},"log":null,"others":{}},"children":{},"follows":[],"has_row_security":false,"settings":{"search_path":"\"public\""}}', false);
INSERT INTO transformd.definitions OVERRIDING SYSTEM VALUE VALUES (3, 'priced', 2, '{"id": "priced", "source": {"table": "ev", "lookups": {"kind": {"table": "kinds", "on": {"k": "k"}}, "price": {"table": "prices", "on": {"k": "k"}, "as_of": {"field": "ts", "from": "since"}}}, "retention": "forever"}, "sync": {"capture": "triggers", "time": {"field": "ts"}}, "pivot": {"group_by": {"hour": {"date_histogram": {"field": "ts", "calendar_interval": "1h"}}, "family": {"terms": {"field": "kind.family"}}}, "aggregations": {"cost": {"sum": {"sql": "v * price.amount"}}, "rise": {"counter": {"field": "v"}}, "level": {"time_weighted_avg": {"field": "f", "method": "linear"}}, "kinds": {"cardinality": {"field": "v", "approximate": true, "keep_sketch": true}}}}}', NULL, '{"token":"f6d3318f2c","dest":{"schema":"public","name":"priced","oid":16649,"columns":{"hour":{"sql_type":"timestamptz","meaning":"round 3600000000us fixed UTC 0(\"ts\") or none","is_key":true,"formula":""},"family":{"sql_type":"text","meaning":"\"\\\"public\\\".\\\"kinds\\\"(k = k).family\" or none","is_key":true,"formula":""},"doc_count":{"sql_type":"bigint","meaning":"count","is_key":false,"formula":"46a3ae93aa7a8b98"},"cost":{"sql_type":"numeric","meaning":"{\"sum\": {\"sql\": \"v * price.amount\"}}","is_key":false,"formula":"fbbac090e31cff6b"},"rise":{"sql_type":"numeric","meaning":"{\"counter\": {\"field\": \"v\"}}","is_key":false,"formula":"8f92f3daba92e564"},"level":{"sql_type":"double precision","meaning":"{\"time_weighted_avg\": {\"field\": \"f\", \"method\": \"linear\"}}","is_key":false,"formula":"1108c924a303a73b"},"kinds":{"sql_type":"bigint","meaning":"{\"cardinality\": {\"approximate\": true, \"field\": \"v\"}}","is_key":false,"formula":"1a8bd5e9bd4ac0de"},"kinds_sketch":{"sql_type":"bytea","meaning":"{\"cardinality\": {\"approximate\": true, \"field\": \"v\"}}","is_key":false,"formula":"85059141bfa0e79b"}},"long_keys":false,"file":16649,"default_name":null,"readers":[]},"table":{"schema":"public","name":"ev","columns":{"id":{"name":"id","base_type":"int8","declared_type":"bigint","is_array":false,"not_null":true,"collation":null,"exact_equality":true,"number":1,"is_virtual":false},"ts":{"name":"ts","base_type":"timestamptz","declared_type":"timestamp with time zone","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":2,"is_virtual":false},"k":{"name":"k","base_type":"text","declared_type":"text","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":3,"is_virtual":false},"v":{"name":"v","base_type":"int4","declared_type":"integer","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":4,"is_virtual":false},"f":{"name":"f","base_type":"float8","declared_type":"double precision","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":5,"is_virtual":false},"tags":{"name":"tags","base_type":"text","declared_type":"text[]","is_array":true,"not_null":false,"collation":null,"exact_equality":true,"number":6,"is_virtual":false},"attrs":{"name":"attrs","base_type":"jsonb","declared_type":"jsonb","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":7,"is_virtual":false},"kind.k":{"name":"kind.k","base_type":"text","declared_type":"text","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":1,"is_virtual":false},"kind.family":{"name":"kind.family","base_type":"text","declared_type":"text","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":2,"is_virtual":false},"price.k":{"name":"price.k","base_type":"text","declared_type":"text","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":1,"is_virtual":false},"price.since":{"name":"price.since","base_type":"timestamptz","declared_type":"timestamp with time zone","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":2,"is_virtual":false},"price.amount":{"name":"price.amount","base_type":"numeric","declared_type":"numeric","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":3,"is_virtual":false}},"primary_key":["id"],"sql_results":{"v * price.amount":{"name":"v * price.amount","base_type":"numeric","declared_type":"numeric","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":0,"is_virtual":false}},"formulas":{},"select":null,"former_names":{},"holds_raw_bytes":false,"edition":3,"first_edition":3,"single_keys":[],"lookups":{"kind":{"table":{"schema":"public","name":"kinds","columns":{"k":{"name":"k","base_type":"text","declared_type":"text","is_array":false,"not_null":true,"collation":null,"exact_equality":true,"number":1,"is_virtual":false},"family":{"name":"family","base_type":"text","declared_type":"text","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":2,"is_virtual":false}},"primary_key":["k"],"sql_results":{},"formulas":{},"select":null,"former_names":{},"holds_raw_bytes":false,"edition":3,"first_edition":3,"single_keys":[],"lookups":{},"known_as":"kind"},"on":{"k":"k"},"required":false,"as_of":null,"oid":16396,"first_name":"\"public\".\"kinds\"","is_indexed":true,"constants":{}},"price":{"table":{"schema":"public","name":"prices","columns":{"k":{"name":"k","base_type":"text","declared_type":"text","is_array":false,"not_null":true,"collation":null,"exact_equality":true,"number":1,"is_virtual":false},"since":{"name":"since","base_type":"timestamptz","declared_type":"timestamp with time zone","is_array":false,"not_null":true,"collation":null,"exact_equality":true,"number":2,"is_virtual":false},"amount":{"name":"amount","base_type":"numeric","declared_type":"numeric","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":3,"is_virtual":false}},"primary_key":["k","since"],"sql_results":{},"formulas":{},"select":null,"former_names":{},"holds_raw_bytes":false,"edition":3,"first_edition":3,"single_keys":[],"lookups":{},"known_as":"price"},"on":{"k":"k"},"required":false,"as_of":["ts","since"],"oid":16403,"first_name":"\"public\".\"prices\"","is_indexed":true,"constants":{}}},"known_as":""},"table_oid":16387,"compiled_at":1799104807930880,"meaning":"35dcb3ad6ad10ee4","formula":"35dcb3ad6ad10ee4","tables":{"t3_8307e57adb3d8f6f":{"bucket":"timestamptz","id":"bytea","k1":"text","n":"bigint","s_76b5c737a05407c9":"bigint","s_5c28b04fe0a56f92":"numeric","s_c0c5a86ec03180ef":"numeric[]","s_36ce255dba4b2be9":"numeric[]","s_d146578de6b68e15":"bytea","s_f7de28f0cb045053":"bigint"}},"columns":{"hour":{"sql_type":"timestamptz","meaning":"round 3600000000us fixed UTC 0(\"ts\") or none","is_key":true,"formula":""},"family":{"sql_type":"text","meaning":"\"\\\"public\\\".\\\"kinds\\\"(k = k).family\" or none","is_key":true,"formula":""},"doc_count":{"sql_type":"bigint","meaning":"count","is_key":false,"formula":"46a3ae93aa7a8b98"},"cost":{"sql_type":"numeric","meaning":"{\"sum\": {\"sql\": \"v * price.amount\"}}","is_key":false,"formula":"fbbac090e31cff6b"},"rise":{"sql_type":"numeric","meaning":"{\"counter\": {\"field\": \"v\"}}","is_key":false,"formula":"8f92f3daba92e564"},"level":{"sql_type":"double precision","meaning":"{\"time_weighted_avg\": {\"field\": \"f\", \"method\": \"linear\"}}","is_key":false,"formula":"1108c924a303a73b"},"kinds":{"sql_type":"bigint","meaning":"{\"cardinality\": {\"approximate\": true, \"field\": \"v\"}}","is_key":false,"formula":"1a8bd5e9bd4ac0de"},"kinds_sketch":{"sql_type":"bytea","meaning":"{\"cardinality\": {\"approximate\": true, \"field\": \"v\"}}","is_key":false,"formula":"85059141bfa0e79b"}},"unfilled":{},"filling":{},"refilling":{"parts":[]},"removed":{},"unsealed_rows":{},"restraint":null,"upgraded_at":0,"is_published":true,"source":{"stamp":"-4626121020778644273 5213954427909834102 -210724734 -2071637496 -876987871 1464 729","shape":"581196ee34b7e85c","capture":"036aa5da86a10760","members":{"16387":{"stamp":"16387  2196","start":-18446744073709551616,"end":18446744073709551616,"has_timeless":false}},"log":{"capture":"a34bd34425","reader":"f6d3318f2c","slots":{"f":2,"id":3,"k":4,"ts":6,"v":7},"takes_all":false},"others":{"16396":{"stamp":"-8979663111562704938 5461356747569885648 -6324781071 -3128044373 -845735108 1494 729","shape":"f369ac1e3acab67b","capture":"6313f334092038c4","members":{"16396":{"stamp":"16396  2241","start":-18446744073709551616,"end":18446744073709551616,"has_timeless":false}},"log":{"capture":"89fd28ff46","reader":"f6d3318f2c","slots":{"family":1,"k":2},"takes_all":false},"others":{}},"16403":{"stamp":"1770214447381954647 7484848928846643713 1577342976 2638478030 2970445 1496 729","shape":"dcd67a9f359a6f3c","capture":"0e23e9ca91646308","members":{"16403":{"stamp":"16403  2244","start":-18446744073709551616,"end":18446744073709551616,"has_timeless":false}},"log":{"capture":"595cfab5bd","reader":"f6d3318f2c","slots":{"amount":1,"k":2,"since":3},"takes_all":false},"others":{}}}},"children":{},"follows":[],"has_row_security":false,"settings":{"default_text_search_config":"pg_catalog.english","search_path":"\"public\""}}', false);
INSERT INTO transformd.definitions OVERRIDING SYSTEM VALUE VALUES (4, 'gauged', 2, '{"id": "gauged", "source": {"table": "ev", "retention": "forever"}, "dest": {"live_view": "gauged_now"}, "sync": {"capture": "triggers", "time": {"field": "ts"}}, "pivot": {"group_by": {"hour": {"date_histogram": {"field": "ts", "calendar_interval": "1h"}}}, "aggregations": {"total": {"sum": {"field": "v"}}}}}', NULL, '{"token":"1d582f6257","dest":{"schema":"public","name":"gauged","oid":16725,"columns":{"hour":{"sql_type":"timestamptz","meaning":"round 3600000000us fixed UTC 0(\"ts\") or none","is_key":true,"formula":""},"doc_count":{"sql_type":"bigint","meaning":"count","is_key":false,"formula":"46a3ae93aa7a8b98"},"total":{"sql_type":"numeric","meaning":"{\"sum\": {\"field\": \"v\"}}","is_key":false,"formula":"155ee997e7667c02"}},"long_keys":false,"file":16725,"default_name":null,"readers":[]},"table":{"schema":"public","name":"ev","columns":{"id":{"name":"id","base_type":"int8","declared_type":"bigint","is_array":false,"not_null":true,"collation":null,"exact_equality":true,"number":1,"is_virtual":false},"ts":{"name":"ts","base_type":"timestamptz","declared_type":"timestamp with time zone","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":2,"is_virtual":false},"k":{"name":"k","base_type":"text","declared_type":"text","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":3,"is_virtual":false},"v":{"name":"v","base_type":"int4","declared_type":"integer","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":4,"is_virtual":false},"f":{"name":"f","base_type":"float8","declared_type":"double precision","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":5,"is_virtual":false},"tags":{"name":"tags","base_type":"text","declared_type":"text[]","is_array":true,"not_null":false,"collation":null,"exact_equality":true,"number":6,"is_virtual":false},"attrs":{"name":"attrs","base_type":"jsonb","declared_type":"jsonb","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":7,"is_virtual":false}},"primary_key":["id"],"sql_results":{},"formulas":{},"select":null,"former_names":{},"holds_raw_bytes":false,"edition":3,"first_edition":3,"single_keys":[],"lookups":{},"known_as":""},"table_oid":16387,"compiled_at":1799104808333850,"meaning":"a03524ef9fc30423","formula":"a03524ef9fc30423","tables":{"t4_47ccf75ee958d0ff":{"bucket":"timestamptz","id":"bytea","n":"bigint","s_78bd0160e67d8c99":"bigint","s_d5bbcb6ac3b276da":"numeric"}},"columns":{"hour":{"sql_type":"timestamptz","meaning":"round 3600000000us fixed UTC 0(\"ts\") or none","is_key":true,"formula":""},"doc_count":{"sql_type":"bigint","meaning":"count","is_key":false,"formula":"46a3ae93aa7a8b98"},"total":{"sql_type":"numeric","meaning":"{\"sum\": {\"field\": \"v\"}}","is_key":false,"formula":"155ee997e7667c02"}},"unfilled":{},"filling":{},"refilling":{"parts":[]},"removed":{},"unsealed_rows":{},"restraint":null,"upgraded_at":0,"is_published":true,"source":{"stamp":"-4626121020778644273 5213954427909834102 -210724734 -2071637496 -876987871 1464 729","shape":"535dc09cf1e73cb1","capture":"9bf51b22235bb9ba","members":{"16387":{"stamp":"16387  2196","start":-18446744073709551616,"end":18446744073709551616,"has_timeless":false}},"log":{"capture":"a34bd34425","reader":"1d582f6257","slots":{"ts":6,"v":7},"takes_all":false},"others":{}},"children":{},"follows":[],"has_row_security":false,"settings":{"search_path":"\"public\""}}', false);
INSERT INTO transformd.definitions OVERRIDING SYSTEM VALUE VALUES (5, 'queried', 2, '{"id": "queried", "source": {"retention": "forever"}, "sync": {"time": {}}, "select": "SELECT time_bucket(''1 hour'', ts) AS hour, family, round(avg(v), 1) AS mean, stddev(f),\n       count(DISTINCT v) FILTER (WHERE v > 1) AS large, last(v, ts)\nFROM ev JOIN kinds USING (k) GROUP BY 1, 2 HAVING count(*) > 0\n"}', NULL, '{"token":"398eca6be6","dest":{"schema":"public","name":"queried","oid":16756,"columns":{"hour":{"sql_type":"timestamptz","meaning":"round 3600000000us fixed UTC 0(\"ts\") or none","is_key":true,"formula":""},"family":{"sql_type":"text","meaning":"\"\\\"public\\\".\\\"kinds\\\"(k = k).family\" or none","is_key":true,"formula":""},"mean":{"sql_type":"numeric","meaning":"formula [\"round(({0}), 1)\", null](call(sql [\"avg(({0}))\", null](\"v\")))","is_key":false,"formula":"34fc3644cc170b8b"},"stddev":{"sql_type":"double precision","meaning":"formula [\"({0})\", null](call(sql [\"stddev(({0}))\", null](\"f\")))","is_key":false,"formula":"d1576050abdd6c5a"},"large":{"sql_type":"bigint","meaning":"formula [\"({0})\", null](call(sql [\"count(DISTINCT ({0}))\", null](\"v\"), sql [\"(({0}) > 1)\", null](\"v\")))","is_key":false,"formula":"d4c7c8e2070253dd"},"last":{"sql_type":"integer","meaning":"formula [\"({0})\", null](call(sql [\"(CASE WHEN ROW(''last'', ({1})) IS NULL THEN ({0}) END)\", null](\"v\", \"ts\")))","is_key":false,"formula":"364c70a2432865f4"}},"long_keys":false,"file":16756,"default_name":null,"readers":[]},"table":{"schema":"public","name":"ev","columns":{"id":{"name":"id","base_type":"int8","declared_type":"bigint","is_array":false,"not_null":true,"collation":null,"exact_equality":true,"number":1,"is_virtual":false},"ts":{"name":"ts","base_type":"timestamptz","declared_type":"timestamp with time zone","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":2,"is_virtual":false},"k":{"name":"k","base_type":"text","declared_type":"text","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":3,"is_virtual":false},"v":{"name":"v","base_type":"int4","declared_type":"integer","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":4,"is_virtual":false},"f":{"name":"f","base_type":"float8","declared_type":"double precision","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":5,"is_virtual":false},"tags":{"name":"tags","base_type":"text","declared_type":"text[]","is_array":true,"not_null":false,"collation":null,"exact_equality":true,"number":6,"is_virtual":false},"attrs":{"name":"attrs","base_type":"jsonb","declared_type":"jsonb","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":7,"is_virtual":false},"kinds.k":{"name":"kinds.k","base_type":"text","declared_type":"text","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":1,"is_virtual":false},"kinds.family":{"name":"kinds.family","base_type":"text","declared_type":"text","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":2,"is_virtual":false}},"primary_key":["id"],"sql_results":{},"formulas":{},"select":{"names":["hour","family","mean","stddev","large","last"],"keys":{"hour":{"template":"timezone(''UTC'', date_bin(interval ''1:00:00.000000'', timezone(''UTC'', ({0})), timestamp ''0001-01-01T00:00:00Z''))","fields":["ts"],"type":{"base":"timestamptz","declared":"timestamptz"},"zone":null,"names_collation":false},"family":{"template":"({0})","fields":["kinds.family"],"type":{"base":"text","declared":"text"},"zone":null,"names_collation":false}},"columns":{"mean":{"template":"round(({0}), 1)","inputs":[{"function":"avg","whole":{"template":"avg(({0}))","fields":["v"],"type":{"base":"numeric","declared":"numeric"},"zone":null,"names_collation":false},"arguments":[{"template":"({0})","fields":["v"],"type":{"base":"int4","declared":"integer"},"zone":null,"names_collation":false}],"filter":null}],"type":{"base":"numeric","declared":"numeric"},"zone":null},"stddev":{"template":"({0})","inputs":[{"function":"stddev","whole":{"template":"stddev(({0}))","fields":["f"],"type":{"base":"float8","declared":"double precision"},"zone":null,"names_collation":false},"arguments":[{"template":"({0})","fields":["f"],"type":{"base":"float8","declared":"double precision"},"zone":null,"names_collation":false}],"filter":null}],"type":{"base":"float8","declared":"double precision"},"zone":null},"large":{"template":"({0})","inputs":[{"function":"count distinct","whole":{"template":"count(DISTINCT ({0}))","fields":["v"],"type":{"base":"int8","declared":"bigint"},"zone":null,"names_collation":false},"arguments":[{"template":"({0})","fields":["v"],"type":{"base":"int4","declared":"integer"},"zone":null,"names_collation":false}],"filter":{"template":"(({0}) > 1)","fields":["v"],"type":{"base":"bool","declared":"boolean"},"zone":null,"names_collation":false}}],"type":{"base":"int8","declared":"bigint"},"zone":null},"last":{"template":"({0})","inputs":[{"function":"last","whole":{"template":"(CASE WHEN ROW(''last'', ({1})) IS NULL THEN ({0}) END)","fields":["v","ts"],"type":{"base":"int4","declared":"integer"},"zone":null,"names_collation":false},"arguments":[{"template":"({0})","fields":["v"],"type":{"base":"int4","declared":"integer"},"zone":null,"names_collation":false},{"template":"({0})","fields":["ts"],"type":{"base":"timestamptz","declared":"timestamptz"},"zone":null,"names_collation":false}],"filter":null}],"type":{"base":"int4","declared":"integer"},"zone":null}},"date":{"name":"hour","field":"ts","epoch":null,"grid":{"length":3600000000,"months":0,"zone":"UTC","offset":0,"origin":0,"once":true},"is_finer":false,"is_start":true,"zone":"UTC","exact_from":-210863520000000000},"where":null,"having":{"template":"(({0}) > 0)","inputs":[{"function":"count","whole":{"template":"count(*)","fields":[],"type":{"base":"int8","declared":"bigint"},"zone":null,"names_collation":false},"arguments":[],"filter":null}],"type":{"base":"bool","declared":"boolean"},"zone":null},"outside_reads":[]},"former_names":{},"holds_raw_bytes":false,"edition":3,"first_edition":3,"single_keys":[],"lookups":{"kinds":{"table":{"schema":"public","name":"kinds","columns":{"k":{"name":"k","base_type":"text","declared_type":"text","is_array":false,"not_null":true,"collation":null,"exact_equality":true,"number":1,"is_virtual":false},"family":{"name":"family","base_type":"text","declared_type":"text","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":2,"is_virtual":false}},"primary_key":["k"],"sql_results":{},"formulas":{},"select":null,"former_names":{},"holds_raw_bytes":false,"edition":3,"first_edition":3,"single_keys":[],"lookups":{},"known_as":"kinds"},"on":{"k":"k"},"required":true,"as_of":null,"oid":16396,"first_name":"\"public\".\"kinds\"","is_indexed":true,"constants":{}}},"known_as":""},"table_oid":16387,"compiled_at":1799104808552613,"meaning":"fe23c2fe7c26a54b","formula":"bde7dd2923cade1a","tables":{"t5_8307e57adb3d8f6f":{"bucket":"timestamptz","id":"bytea","k1":"text","n":"bigint","s_653657c9140041d0":"bigint","s_78bd0160e67d8c99":"bigint","s_d5bbcb6ac3b276da":"numeric","s_e94c5328459edec1":"bigint","s_635ff72d309a37d5":"numeric","s_7ab03b0a0de260c8":"numeric","s_794df580984400da":"bigint","s_c8db369579676574":"jsonb"}},"columns":{"hour":{"sql_type":"timestamptz","meaning":"round 3600000000us fixed UTC 0(\"ts\") or none","is_key":true,"formula":""},"family":{"sql_type":"text","meaning":"\"\\\"public\\\".\\\"kinds\\\"(k = k).family\" or none","is_key":true,"formula":""},"mean":{"sql_type":"numeric","meaning":"formula [\"round(({0}), 1)\", null](call(sql [\"avg(({0}))\", null](\"v\")))","is_key":false,"formula":"34fc3644cc170b8b"},"stddev":{"sql_type":"double precision","meaning":"formula [\"({0})\", null](call(sql [\"stddev(({0}))\", null](\"f\")))","is_key":false,"formula":"d1576050abdd6c5a"},"large":{"sql_type":"bigint","meaning":"formula [\"({0})\", null](call(sql [\"count(DISTINCT ({0}))\", null](\"v\"), sql [\"(({0}) > 1)\", null](\"v\")))","is_key":false,"formula":"d4c7c8e2070253dd"},"last":{"sql_type":"integer","meaning":"formula [\"({0})\", null](call(sql [\"(CASE WHEN ROW(''last'', ({1})) IS NULL THEN ({0}) END)\", null](\"v\", \"ts\")))","is_key":false,"formula":"364c70a2432865f4"}},"unfilled":{},"filling":{},"refilling":{"parts":[]},"removed":{},"unsealed_rows":{},"restraint":null,"upgraded_at":0,"is_published":true,"source":{"stamp":"2444053154274516254 5213954427909834102 715525196414569956 5461356747569885648","shape":"581196ee34b7e85c","capture":"","members":{"16387":{"stamp":"16387 ","start":-18446744073709551616,"end":18446744073709551616,"has_timeless":false}},"log":null,"others":{"16396":{"stamp":"715525196414569956 5461356747569885648","shape":"f369ac1e3acab67b","capture":"","members":{"16396":{"stamp":"16396 ","start":-18446744073709551616,"end":18446744073709551616,"has_timeless":false}},"log":null,"others":{}}}},"children":{},"follows":[],"has_row_security":false,"settings":{"default_text_search_config":"pg_catalog.english","search_path":"\"public\""}}', false);
INSERT INTO transformd.definitions OVERRIDING SYSTEM VALUE VALUES (6, 'daily', 3, '{"id": "daily", "source": {"transform": "hourly"}, "pivot": {"group_by": {"day": {"date_histogram": {"field": "ts", "calendar_interval": "1d", "time_zone": "Europe/Berlin"}}}, "aggregations": "inherit"}}', NULL, '{"token":"3c89a70516","dest":{"schema":"public","name":"daily","oid":16790,"columns":{"day":{"sql_type":"timestamptz","meaning":"round 86400000000us calendar Europe/Berlin 0(\"ts\") or none","is_key":true,"formula":""},"doc_count":{"sql_type":"bigint","meaning":"count","is_key":false,"formula":"46a3ae93aa7a8b98"},"v_count":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"0c32748ae7aeaa73"},"v_min":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"c11302f8c5067b43"},"v_max":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"e0fff9795c560144"},"v_avg":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"2233c4204d818d09"},"v_sum":{"sql_type":"numeric","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"155ee997e7667c02"},"v_sum_of_squares":{"sql_type":"numeric","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"f0e9ad4f35b9fab7"},"v_variance":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"9e9567655f890853"},"v_std_deviation":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"89f53b83b8569ab5"},"f_count":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"53a8484cf98e76fc"},"f_min":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"fd67ce16ba290c76"},"f_max":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"4b9a73e12197b35f"},"f_avg":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"79241708b11b0951"},"f_sum":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"5ae8e97ea42890d9"},"f_sum_of_squares":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"6292d11125c8ea4f"},"f_variance":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"ec6114e6d1aa977a"},"f_std_deviation":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"a662db5d63fdf46c"},"twice":{"sql_type":"numeric","meaning":"{\"sum\": {\"script\": {\"source\": \"doc[''v''].value * 2\"}}}","is_key":false,"formula":"ef13df5fffb63e23"},"width":{"sql_type":"numeric","meaning":"{\"avg\": {\"field\": \"attrs.w\"}}","is_key":false,"formula":"c695982676ff33e5"},"weighted":{"sql_type":"double precision","meaning":"{\"weighted_avg\": {\"value\": {\"field\": \"f\"}, \"weight\": {\"field\": \"v\"}}}","is_key":false,"formula":"035ad9e505245de4"},"p_50":{"sql_type":"double precision","meaning":"{\"percentiles\": {\"approximate\": true, \"field\": \"f\", \"percents\": [50.0]}}","is_key":false,"formula":"3ef47fcbfe77eab4"},"kinds":{"sql_type":"bigint","meaning":"{\"cardinality\": {\"approximate\": true, \"field\": \"v\"}}","is_key":false,"formula":"1a8bd5e9bd4ac0de"},"last_v":{"sql_type":"bigint","meaning":"{\"top_metrics\": {\"metrics\": [{\"field\": \"v\"}], \"sort\": [{\"field\": \"ts\", \"order\": \"desc\"}]}}","is_key":false,"formula":"1a2cddd9eaab2c2e"},"large_doc_count":{"sql_type":"bigint","meaning":"{\"aggregations\": {\"top\": {\"max\": {\"field\": \"f\"}}}, \"filter\": {\"range\": {\"v\": {\"gte\": 5}}}}","is_key":false,"formula":"4074966705bc7356"},"large_top":{"sql_type":"double precision","meaning":"{\"aggregations\": {\"top\": {\"max\": {\"field\": \"f\"}}}, \"filter\": {\"range\": {\"v\": {\"gte\": 5}}}}","is_key":false,"formula":"9d71d8f45a482c14"},"size_low":{"sql_type":"bigint","meaning":"{\"range\": {\"field\": \"v\", \"ranges\": [{\"key\": \"low\", \"to\": 5}, {\"from\": 5, \"key\": \"high\"}]}}","is_key":false,"formula":"3f1c6fc01b7e7aac"},"size_high":{"sql_type":"bigint","meaning":"{\"range\": {\"field\": \"v\", \"ranges\": [{\"key\": \"low\", \"to\": 5}, {\"from\": 5, \"key\": \"high\"}]}}","is_key":false,"formula":"2f7e8de6bba06009"},"tags":{"sql_type":"jsonb","meaning":"{\"terms\": {\"field\": \"tags\"}}","is_key":false,"formula":"d15391de0d69be96"},"before":{"sql_type":"bigint","meaning":"{\"time_shift\": {\"field\": \"ts\", \"shift\": \"-1h\"}}","is_key":false,"formula":"8638f810af497816"}},"long_keys":false,"file":16790,"default_name":null,"readers":[]},"table":{"schema":"public","name":"ev","columns":{"id":{"name":"id","base_type":"int8","declared_type":"bigint","is_array":false,"not_null":true,"collation":null,"exact_equality":true,"number":1,"is_virtual":false},"ts":{"name":"ts","base_type":"timestamptz","declared_type":"timestamp with time zone","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":2,"is_virtual":false},"k":{"name":"k","base_type":"text","declared_type":"text","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":3,"is_virtual":false},"v":{"name":"v","base_type":"int4","declared_type":"integer","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":4,"is_virtual":false},"f":{"name":"f","base_type":"float8","declared_type":"double precision","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":5,"is_virtual":false},"tags":{"name":"tags","base_type":"text","declared_type":"text[]","is_array":true,"not_null":false,"collation":null,"exact_equality":true,"number":6,"is_virtual":false},"attrs":{"name":"attrs","base_type":"jsonb","declared_type":"jsonb","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":7,"is_virtual":false}},"primary_key":["id"],"sql_results":{},"formulas":{},"select":null,"former_names":{},"holds_raw_bytes":false,"edition":3,"first_edition":3,"single_keys":[],"lookups":{},"known_as":""},"table_oid":1,"compiled_at":1799104808779415,"meaning":"cfaaa62b815b2d34","formula":"cfaaa62b815b2d34","tables":{"t6_b60bf8a1b6222993":{"bucket":"timestamptz","id":"bytea","n":"bigint","s_78bd0160e67d8c99":"bigint","s_1f86fc3285a49132":"bigint","s_76ed46d601d52bdf":"bigint","s_d5bbcb6ac3b276da":"numeric","s_812c293a4bce7aff":"numeric","s_f7ab82c63c7f0074":"numeric","s_e94c5328459edec1":"bigint","s_987a6e27221d32c4":"double precision","s_f76d63e709a232e3":"double precision","s_ff3dbacff70dba5d":"double precision","s_55a126d148a659de":"double precision","s_635ff72d309a37d5":"numeric","s_7ab03b0a0de260c8":"numeric","s_78937f4375ae3da7":"bigint","s_263333a2388b7be0":"numeric","s_de1f4b982f9e33e3":"bigint","s_73c50ab8763f5c82":"numeric","s_b4f88238c6d7d902":"bigint","s_f41ba0bfab41f14a":"bigint","s_a38147a4b5eec49e":"double precision","s_80ed73b72ddb9c4d":"double precision","s_250ca9d82129df92":"bigint","s_9282d8da4dfa443b":"numeric","s_95ec5d3d2881f210":"bytea","s_4ebe2eb8156a1309":"double precision","s_24874fd3ce86ca61":"double precision","s_ad4ecd65a0a79e3b":"double precision[]","s_d146578de6b68e15":"bytea","s_f7de28f0cb045053":"bigint","s_5ee88bbba6aa24e7":"jsonb","s_b7a075373b8c66de":"bigint","s_acc18b1335942242":"double precision","s_4ae43e07e5c06d2e":"bigint","s_92840214ef61c74a":"bigint"},"t6_1286f41cf1ff04fa":{"bucket":"timestamptz","id":"bytea","origin":"timestamptz","n":"bigint","s_80bbd782c874b0ae":"bigint"},"t6_4fb7eb487578bc4f":{"bucket":"timestamptz","id":"bytea","inner_id":"bytea","k1":"text","n":"bigint"}},"columns":{"day":{"sql_type":"timestamptz","meaning":"round 86400000000us calendar Europe/Berlin 0(\"ts\") or none","is_key":true,"formula":""},"doc_count":{"sql_type":"bigint","meaning":"count","is_key":false,"formula":"46a3ae93aa7a8b98"},"v_count":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"0c32748ae7aeaa73"},"v_min":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"c11302f8c5067b43"},"v_max":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"e0fff9795c560144"},"v_avg":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"2233c4204d818d09"},"v_sum":{"sql_type":"numeric","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"155ee997e7667c02"},"v_sum_of_squares":{"sql_type":"numeric","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"f0e9ad4f35b9fab7"},"v_variance":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"9e9567655f890853"},"v_std_deviation":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false,"formula":"89f53b83b8569ab5"},"f_count":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"53a8484cf98e76fc"},"f_min":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"fd67ce16ba290c76"},"f_max":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"4b9a73e12197b35f"},"f_avg":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"79241708b11b0951"},"f_sum":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"5ae8e97ea42890d9"},"f_sum_of_squares":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"6292d11125c8ea4f"},"f_variance":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"ec6114e6d1aa977a"},"f_std_deviation":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false,"formula":"a662db5d63fdf46c"},"twice":{"sql_type":"numeric","meaning":"{\"sum\": {\"script\": {\"source\": \"doc[''v''].value * 2\"}}}","is_key":false,"formula":"ef13df5fffb63e23"},"width":{"sql_type":"numeric","meaning":"{\"avg\": {\"field\": \"attrs.w\"}}","is_key":false,"formula":"c695982676ff33e5"},"weighted":{"sql_type":"double precision","meaning":"{\"weighted_avg\": {\"value\": {\"field\": \"f\"}, \"weight\": {\"field\": \"v\"}}}","is_key":false,"formula":"035ad9e505245de4"},"p_50":{"sql_type":"double precision","meaning":"{\"percentiles\": {\"approximate\": true, \"field\": \"f\", \"percents\": [50.0]}}","is_key":false,"formula":"3ef47fcbfe77eab4"},"kinds":{"sql_type":"bigint","meaning":"{\"cardinality\": {\"approximate\": true, \"field\": \"v\"}}","is_key":false,"formula":"1a8bd5e9bd4ac0de"},"last_v":{"sql_type":"bigint","meaning":"{\"top_metrics\": {\"metrics\": [{\"field\": \"v\"}], \"sort\": [{\"field\": \"ts\", \"order\": \"desc\"}]}}","is_key":false,"formula":"1a2cddd9eaab2c2e"},"large_doc_count":{"sql_type":"bigint","meaning":"{\"aggregations\": {\"top\": {\"max\": {\"field\": \"f\"}}}, \"filter\": {\"range\": {\"v\": {\"gte\": 5}}}}","is_key":false,"formula":"4074966705bc7356"},"large_top":{"sql_type":"double precision","meaning":"{\"aggregations\": {\"top\": {\"max\": {\"field\": \"f\"}}}, \"filter\": {\"range\": {\"v\": {\"gte\": 5}}}}","is_key":false,"formula":"9d71d8f45a482c14"},"size_low":{"sql_type":"bigint","meaning":"{\"range\": {\"field\": \"v\", \"ranges\": [{\"key\": \"low\", \"to\": 5}, {\"from\": 5, \"key\": \"high\"}]}}","is_key":false,"formula":"3f1c6fc01b7e7aac"},"size_high":{"sql_type":"bigint","meaning":"{\"range\": {\"field\": \"v\", \"ranges\": [{\"key\": \"low\", \"to\": 5}, {\"from\": 5, \"key\": \"high\"}]}}","is_key":false,"formula":"2f7e8de6bba06009"},"tags":{"sql_type":"jsonb","meaning":"{\"terms\": {\"field\": \"tags\"}}","is_key":false,"formula":"d15391de0d69be96"},"before":{"sql_type":"bigint","meaning":"{\"time_shift\": {\"field\": \"ts\", \"shift\": \"-1h\"}}","is_key":false,"formula":"8638f810af497816"}},"unfilled":{},"filling":{},"refilling":{"parts":[]},"removed":{},"unsealed_rows":{},"restraint":null,"upgraded_at":0,"is_published":true,"source":{"stamp":"3","shape":"243a0e3c1e294e1c","capture":"","members":{},"log":null,"others":{}},"children":{},"follows":[],"has_row_security":false,"settings":{"search_path":"\"public\""}}', false);

INSERT INTO transformd.progress VALUES (1, 'started', '2027-01-04 23:00:00+00', '2027-01-04 23:20:10.218265+00', '2025-01-01 11:00:00+00', '{"lookups":{"logs":{},"digests":{}},"sweep":{"located":{"first":{"left":{"parts":[]},"began_at":0,"since":null},"second":{"left":{"parts":[]},"began_at":0,"since":null}},"busy":{"first":{"left":{"parts":[]},"began_at":0,"since":null},"second":{"left":{"parts":[]},"began_at":0,"since":null}},"lately":{"left":{"parts":[]},"began_at":0,"since":null},"earlier":{"parts":[]},"last_day":{"left":{"parts":[]},"began_at":0,"since":null},"counting":{"left":{"parts":[]},"began_at":0,"since":null},"counted_deletes":0,"scan":{"left":{"parts":[]},"began_at":0,"since":null,"pages":[],"written":0,"unseen_from":null},"suspects":{"left":{"parts":[]},"began_at":0,"since":null},"started_at":1799104807324142,"unswept":{"parts":[]},"is_open":false,"doubted_since":null,"unseen_from":null,"ended_at":1799104807746825,"interval":1799104807324142,"seconds":0.313,"stale_finds":[]},"tally":{"counts":null,"epoch":"","read_at":0,"moved_at":0,"unseen":0,"ahead":0,"newest_ahead":null,"slack":0,"slack_to_come":0,"updated":0,"deleted":0,"lingering":null,"sealed":{"stretches":[],"catalog":"","counted_at":0,"deletes":0},"inserted_in":{"parts":[]},"changed_in":{"parts":[]},"explained_in":{"parts":[]},"explained_at":0,"is_lost":false,"doubted_since":null},"trails":{"pages":{},"keys":{},"wants_index":false,"snapshot":null,"cleared_before":null},"brake":{"held":{"parts":[]},"counted_before":18446744073709551616,"is_gradual":false,"slipped":0,"witness":null,"oldest":[],"newest":null,"marked_at":0,"lost":0,"lost_with_oldest":0,"gaps":{"parts":[]},"gap_count":0,"rows_in_gaps":0,"has_alibi":false,"is_wary":false,"unjudged":0,"worn":0,"nights":0,"worn_at":0,"worn_before":-210863520000000000,"emptied_before":-210863520000000000},"frontier":1799103600000000,"frontier_moved_at":1799104807324142,"serial_mark":null,"newest_rows":null,"snapshot":"791:791:","log_limit":0,"beat":0,"alarm":1799104807310122,"unsettled":[],"idle_writers":[],"pending":{"parts":[]},"extent":null,"forced":{"parts":[]},"is_built":true,"built_at":1799104807746825,"oldest_replaced":null,"oldest_rows":null,"sealed_before":1735729200000000,"closed_before":1735729200000000,"checked_before":-210863520000000000,"former_retention":null,"read_early":0,"read_early_at":0,"dropped_before":-210863520000000000,"shut_at":1799104809367416,"expiring_before":-210863520000000000,"orphaned_before":-210863520000000000,"sealed_above":-210863520000000000,"verified_at":1799104810218265,"complete_until":1799103600000000,"checkpoint":3,"checkpoint_at":1799104810218265,"totals":{"documents_processed":7,"documents_indexed":4,"documents_deleted":0,"pages_processed":6,"search_time_in_ms":445.995,"index_time_in_ms":15.366,"search_failures":0,"index_failures":0,"buckets_merged":0,"buckets_rebuilt":2,"documents_swept":0,"documents_too_late":0,"values_malformed":0,"buckets_kept":0},"run_count":3,"writing_run_count":1,"processing_time_in_ms":19.473741999915738,"averages":[31.854,0.545,0.0]}');
INSERT INTO transformd.progress VALUES (2, 'started', '2027-01-04 23:00:00+00', '2027-01-04 23:20:10.416876+00', NULL, '{"lookups":{"logs":{},"digests":{}},"sweep":{"located":{"first":{"left":{"parts":[]},"began_at":0,"since":null},"second":{"left":{"parts":[]},"began_at":0,"since":null}},"busy":{"first":{"left":{"parts":[]},"began_at":0,"since":null},"second":{"left":{"parts":[]},"began_at":0,"since":null}},"lately":{"left":{"parts":[]},"began_at":0,"since":null},"earlier":{"parts":[]},"last_day":{"left":{"parts":[]},"began_at":0,"since":null},"counting":{"left":{"parts":[]},"began_at":0,"since":null},"counted_deletes":0,"scan":{"left":{"parts":[]},"began_at":0,"since":null,"pages":[],"written":0,"unseen_from":null},"suspects":{"left":{"parts":[]},"began_at":0,"since":null},"started_at":1799104810416876,"unswept":{"parts":[]},"is_open":false,"doubted_since":null,"unseen_from":793,"ended_at":1799104810425355,"interval":2577915,"seconds":0.026,"stale_finds":[]},"tally":{"counts":{"16387":[4,0,3,7,1,0]},"epoch":"2027-01-04 23:20:06.302994+00","read_at":1799104810416876,"moved_at":1799104810416876,"unseen":0,"ahead":0,"newest_ahead":null,"slack":0,"slack_to_come":0,"updated":0,"deleted":0,"lingering":null,"sealed":{"stretches":[],"catalog":"","counted_at":0,"deletes":3},"inserted_in":{"parts":[]},"changed_in":{"parts":[]},"explained_in":{"parts":[]},"explained_at":0,"is_lost":false,"doubted_since":null},"trails":{"pages":{"16387":{"steps":[[793,0]],"activity":8}},"keys":{"id":{"steps":[[793,"-9223372036854775808"]],"activity":0}},"wants_index":false,"snapshot":"793:793:","cleared_before":793},"brake":{"held":{"parts":[]},"counted_before":18446744073709551616,"is_gradual":false,"slipped":0,"witness":null,"oldest":[],"newest":null,"marked_at":0,"lost":0,"lost_with_oldest":0,"gaps":{"parts":[]},"gap_count":0,"rows_in_gaps":0,"has_alibi":false,"is_wary":false,"unjudged":0,"worn":0,"nights":0,"worn_at":0,"worn_before":-210863520000000000,"emptied_before":-210863520000000000},"frontier":1799103600000000,"frontier_moved_at":1799104807838961,"serial_mark":{"column":"id","last":4,"ahead":"","changed_until":-210863520000000000},"newest_rows":null,"snapshot":"1:1:","log_limit":0,"beat":0,"alarm":0,"unsettled":[],"idle_writers":[],"pending":{"parts":[]},"extent":null,"forced":{"parts":[]},"is_built":true,"built_at":1799104807889654,"oldest_replaced":null,"oldest_rows":null,"sealed_before":-210863520000000000,"closed_before":-210863520000000000,"checked_before":-210863520000000000,"former_retention":null,"read_early":0,"read_early_at":0,"dropped_before":-210863520000000000,"shut_at":0,"expiring_before":-210863520000000000,"orphaned_before":-210863520000000000,"sealed_above":-210863520000000000,"verified_at":1799104810416876,"complete_until":1799103600000000,"checkpoint":2,"checkpoint_at":1799104807883787,"totals":{"documents_processed":4,"documents_indexed":2,"documents_deleted":1,"pages_processed":2,"search_time_in_ms":23.381,"index_time_in_ms":4.484,"search_failures":0,"index_failures":0,"buckets_merged":0,"buckets_rebuilt":2,"documents_swept":1,"documents_too_late":0,"values_malformed":0,"buckets_kept":0},"run_count":3,"writing_run_count":1,"processing_time_in_ms":18.27444399963261,"averages":[9.615,0.0,0.0]}');
INSERT INTO transformd.progress VALUES (3, 'started', '2027-01-04 23:00:00+00', '2027-01-04 23:20:10.611965+00', '2025-01-01 11:00:00+00', '{"lookups":{"logs":{"16396":{"snapshot":"794:794:","log_limit":0,"beat":0,"alarm":1799104808087012,"unsettled":[],"idle_writers":[]},"16403":{"snapshot":"794:794:","log_limit":0,"beat":0,"alarm":1799104808121599,"unsettled":[],"idle_writers":[]}},"digests":{}},"sweep":{"located":{"first":{"left":{"parts":[]},"began_at":0,"since":null},"second":{"left":{"parts":[]},"began_at":0,"since":null}},"busy":{"first":{"left":{"parts":[]},"began_at":0,"since":null},"second":{"left":{"parts":[]},"began_at":0,"since":null}},"lately":{"left":{"parts":[]},"began_at":0,"since":null},"earlier":{"parts":[]},"last_day":{"left":{"parts":[]},"began_at":0,"since":null},"counting":{"left":{"parts":[]},"began_at":0,"since":null},"counted_deletes":0,"scan":{"left":{"parts":[]},"began_at":0,"since":null,"pages":[],"written":0,"unseen_from":null},"suspects":{"left":{"parts":[]},"began_at":0,"since":null},"started_at":1799104808132457,"unswept":{"parts":[]},"is_open":false,"doubted_since":null,"unseen_from":null,"ended_at":1799104808317200,"interval":1799104808132457,"seconds":0.068,"stale_finds":[]},"tally":{"counts":null,"epoch":"","read_at":0,"moved_at":0,"unseen":0,"ahead":0,"newest_ahead":null,"slack":0,"slack_to_come":0,"updated":0,"deleted":0,"lingering":null,"sealed":{"stretches":[],"catalog":"","counted_at":0,"deletes":0},"inserted_in":{"parts":[]},"changed_in":{"parts":[]},"explained_in":{"parts":[]},"explained_at":0,"is_lost":false,"doubted_since":null},"trails":{"pages":{},"keys":{},"wants_index":false,"snapshot":null,"cleared_before":null},"brake":{"held":{"parts":[]},"counted_before":18446744073709551616,"is_gradual":false,"slipped":0,"witness":null,"oldest":[],"newest":null,"marked_at":0,"lost":0,"lost_with_oldest":0,"gaps":{"parts":[]},"gap_count":0,"rows_in_gaps":0,"has_alibi":false,"is_wary":false,"unjudged":0,"worn":0,"nights":0,"worn_at":0,"worn_before":-210863520000000000,"emptied_before":-210863520000000000},"frontier":1799103600000000,"frontier_moved_at":1799104808132457,"serial_mark":null,"newest_rows":null,"snapshot":"794:794:","log_limit":0,"beat":0,"alarm":1799104807310122,"unsettled":[],"idle_writers":[],"pending":{"parts":[]},"extent":null,"forced":{"parts":[]},"is_built":true,"built_at":1799104808317200,"oldest_replaced":null,"oldest_rows":null,"sealed_before":1735729200000000,"closed_before":1735729200000000,"checked_before":-210863520000000000,"former_retention":null,"read_early":0,"read_early_at":0,"dropped_before":-210863520000000000,"shut_at":1799104809609997,"expiring_before":-210863520000000000,"orphaned_before":-210863520000000000,"sealed_above":-210863520000000000,"verified_at":1799104810611965,"complete_until":1799103600000000,"checkpoint":3,"checkpoint_at":1799104810611965,"totals":{"documents_processed":7,"documents_indexed":4,"documents_deleted":0,"pages_processed":6,"search_time_in_ms":123.266,"index_time_in_ms":6.957,"search_failures":0,"index_failures":0,"buckets_merged":0,"buckets_rebuilt":2,"documents_swept":0,"documents_too_late":0,"values_malformed":0,"buckets_kept":0},"run_count":3,"writing_run_count":1,"processing_time_in_ms":50.812703999878366,"averages":[27.304,0.545,0.0]}');
INSERT INTO transformd.progress VALUES (4, 'started', '2027-01-04 23:00:00+00', '2027-01-04 23:20:10.84373+00', '2025-01-01 11:00:00+00', '{"lookups":{"logs":{},"digests":{}},"sweep":{"located":{"first":{"left":{"parts":[]},"began_at":0,"since":null},"second":{"left":{"parts":[]},"began_at":0,"since":null}},"busy":{"first":{"left":{"parts":[]},"began_at":0,"since":null},"second":{"left":{"parts":[]},"began_at":0,"since":null}},"lately":{"left":{"parts":[]},"began_at":0,"since":null},"earlier":{"parts":[]},"last_day":{"left":{"parts":[]},"began_at":0,"since":null},"counting":{"left":{"parts":[]},"began_at":0,"since":null},"counted_deletes":0,"scan":{"left":{"parts":[]},"began_at":0,"since":null,"pages":[],"written":0,"unseen_from":null},"suspects":{"left":{"parts":[]},"began_at":0,"since":null},"started_at":1799104808449073,"unswept":{"parts":[]},"is_open":false,"doubted_since":null,"unseen_from":null,"ended_at":1799104808495581,"interval":1799104808449073,"seconds":0.013,"stale_finds":[]},"tally":{"counts":null,"epoch":"","read_at":0,"moved_at":0,"unseen":0,"ahead":0,"newest_ahead":null,"slack":0,"slack_to_come":0,"updated":0,"deleted":0,"lingering":null,"sealed":{"stretches":[],"catalog":"","counted_at":0,"deletes":0},"inserted_in":{"parts":[]},"changed_in":{"parts":[]},"explained_in":{"parts":[]},"explained_at":0,"is_lost":false,"doubted_since":null},"trails":{"pages":{},"keys":{},"wants_index":false,"snapshot":null,"cleared_before":null},"brake":{"held":{"parts":[]},"counted_before":18446744073709551616,"is_gradual":false,"slipped":0,"witness":null,"oldest":[],"newest":null,"marked_at":0,"lost":0,"lost_with_oldest":0,"gaps":{"parts":[]},"gap_count":0,"rows_in_gaps":0,"has_alibi":false,"is_wary":false,"unjudged":0,"worn":0,"nights":0,"worn_at":0,"worn_before":-210863520000000000,"emptied_before":-210863520000000000},"frontier":1799103600000000,"frontier_moved_at":1799104808449073,"serial_mark":null,"newest_rows":null,"snapshot":"796:796:","log_limit":0,"beat":0,"alarm":1799104807310122,"unsettled":[],"idle_writers":[],"pending":{"parts":[]},"extent":null,"forced":{"parts":[]},"is_built":true,"built_at":1799104808495581,"oldest_replaced":null,"oldest_rows":null,"sealed_before":1735729200000000,"closed_before":1735729200000000,"checked_before":-210863520000000000,"former_retention":null,"read_early":0,"read_early_at":0,"dropped_before":-210863520000000000,"shut_at":1799104809795737,"expiring_before":-210863520000000000,"orphaned_before":-210863520000000000,"sealed_above":-210863520000000000,"verified_at":1799104810843730,"complete_until":1799103600000000,"checkpoint":3,"checkpoint_at":1799104810843730,"totals":{"documents_processed":7,"documents_indexed":2,"documents_deleted":0,"pages_processed":6,"search_time_in_ms":30.062,"index_time_in_ms":1.702,"search_failures":0,"index_failures":0,"buckets_merged":0,"buckets_rebuilt":2,"documents_swept":0,"documents_too_late":0,"values_malformed":0,"buckets_kept":0},"run_count":3,"writing_run_count":1,"processing_time_in_ms":15.083184000552691,"averages":[8.713,0.545,0.0]}');
INSERT INTO transformd.progress VALUES (5, 'started', '2027-01-04 23:00:00+00', '2027-01-04 23:20:10.96752+00', '2025-01-01 11:00:00+00', '{"lookups":{"logs":{},"digests":{"kinds":"13 -66516301798316955"}},"sweep":{"located":{"first":{"left":{"parts":[]},"began_at":0,"since":null},"second":{"left":{"parts":[]},"began_at":0,"since":null}},"busy":{"first":{"left":{"parts":[]},"began_at":0,"since":null},"second":{"left":{"parts":[]},"began_at":0,"since":null}},"lately":{"left":{"parts":[]},"began_at":0,"since":null},"earlier":{"parts":[]},"last_day":{"left":{"parts":[]},"began_at":0,"since":null},"counting":{"left":{"parts":[]},"began_at":0,"since":null},"counted_deletes":0,"scan":{"left":{"parts":[]},"began_at":0,"since":null,"pages":[],"written":0,"unseen_from":null},"suspects":{"left":{"parts":[]},"began_at":0,"since":null},"started_at":1799104810967520,"unswept":{"parts":[]},"is_open":false,"doubted_since":null,"unseen_from":789,"ended_at":1799104811036105,"interval":2360219,"seconds":0.056,"stale_finds":[]},"tally":{"counts":null,"epoch":"2027-01-04 23:20:06.302994+00","read_at":1799104808607301,"moved_at":1799104808607301,"unseen":0,"ahead":0,"newest_ahead":null,"slack":0,"slack_to_come":0,"updated":0,"deleted":0,"lingering":null,"sealed":{"stretches":[],"catalog":"","counted_at":0,"deletes":0},"inserted_in":{"parts":[]},"changed_in":{"parts":[]},"explained_in":{"parts":[]},"explained_at":0,"is_lost":false,"doubted_since":null},"trails":{"pages":{"16387":{"steps":[[789,0]],"activity":1}},"keys":{"id":{"steps":[[789,"-9223372036854775808"]],"activity":0}},"wants_index":true,"snapshot":"789:789:","cleared_before":789},"brake":{"held":{"parts":[]},"counted_before":18446744073709551616,"is_gradual":false,"slipped":0,"witness":null,"oldest":[],"newest":null,"marked_at":0,"lost":0,"lost_with_oldest":0,"gaps":{"parts":[]},"gap_count":0,"rows_in_gaps":0,"has_alibi":false,"is_wary":false,"unjudged":0,"worn":0,"nights":0,"worn_at":0,"worn_before":-210863520000000000,"emptied_before":-210863520000000000},"frontier":1799103600000000,"frontier_moved_at":1799104808607301,"serial_mark":null,"newest_rows":null,"snapshot":"1:1:","log_limit":0,"beat":0,"alarm":0,"unsettled":[],"idle_writers":[],"pending":{"parts":[]},"extent":null,"forced":{"parts":[]},"is_built":true,"built_at":1799104808702771,"oldest_replaced":null,"oldest_rows":null,"sealed_before":1735729200000000,"closed_before":1735729200000000,"checked_before":-210863520000000000,"former_retention":null,"read_early":0,"read_early_at":0,"dropped_before":-210863520000000000,"shut_at":1799104810026915,"expiring_before":-210863520000000000,"orphaned_before":-210863520000000000,"sealed_above":-210863520000000000,"verified_at":1799104810967520,"complete_until":1799103600000000,"checkpoint":3,"checkpoint_at":1799104810018693,"totals":{"documents_processed":5,"documents_indexed":2,"documents_deleted":0,"pages_processed":10,"search_time_in_ms":117.945,"index_time_in_ms":12.79,"search_failures":0,"index_failures":0,"buckets_merged":0,"buckets_rebuilt":2,"documents_swept":1,"documents_too_late":0,"values_malformed":0,"buckets_kept":0},"run_count":5,"writing_run_count":1,"processing_time_in_ms":14.57366999983776,"averages":[10.87,0.0,0.0]}');
INSERT INTO transformd.progress VALUES (6, 'started', '2027-01-04 23:00:00+00', '2027-01-04 23:20:10.218265+00', '2024-12-31 23:00:00+00', '{"lookups":{"logs":{},"digests":{}},"sweep":{"located":{"first":{"left":{"parts":[]},"began_at":0,"since":null},"second":{"left":{"parts":[]},"began_at":0,"since":null}},"busy":{"first":{"left":{"parts":[]},"began_at":0,"since":null},"second":{"left":{"parts":[]},"began_at":0,"since":null}},"lately":{"left":{"parts":[]},"began_at":0,"since":null},"earlier":{"parts":[]},"last_day":{"left":{"parts":[]},"began_at":0,"since":null},"counting":{"left":{"parts":[]},"began_at":0,"since":null},"counted_deletes":0,"scan":{"left":{"parts":[]},"began_at":0,"since":null,"pages":[],"written":0,"unseen_from":null},"suspects":{"left":{"parts":[]},"began_at":0,"since":null},"started_at":1799104808929118,"unswept":{"parts":[]},"is_open":false,"doubted_since":null,"unseen_from":null,"ended_at":1799104809191510,"interval":1799104808929118,"seconds":0.198,"stale_finds":[]},"tally":{"counts":null,"epoch":"","read_at":0,"moved_at":0,"unseen":0,"ahead":0,"newest_ahead":null,"slack":0,"slack_to_come":0,"updated":0,"deleted":0,"lingering":null,"sealed":{"stretches":[],"catalog":"","counted_at":0,"deletes":0},"inserted_in":{"parts":[]},"changed_in":{"parts":[]},"explained_in":{"parts":[]},"explained_at":0,"is_lost":false,"doubted_since":null},"trails":{"pages":{},"keys":{},"wants_index":false,"snapshot":null,"cleared_before":null},"brake":{"held":{"parts":[]},"counted_before":18446744073709551616,"is_gradual":false,"slipped":0,"witness":null,"oldest":[],"newest":null,"marked_at":0,"lost":0,"lost_with_oldest":0,"gaps":{"parts":[]},"gap_count":0,"rows_in_gaps":0,"has_alibi":false,"is_wary":false,"unjudged":0,"worn":0,"nights":0,"worn_at":0,"worn_before":-210863520000000000,"emptied_before":-210863520000000000},"frontier":1799103600000000,"frontier_moved_at":1799104808929118,"serial_mark":null,"newest_rows":null,"snapshot":"1:1:","log_limit":0,"beat":0,"alarm":0,"unsettled":[],"idle_writers":[],"pending":{"parts":[]},"extent":null,"forced":{"parts":[]},"is_built":true,"built_at":1799104809191510,"oldest_replaced":null,"oldest_rows":null,"sealed_before":-210863520000000000,"closed_before":-210863520000000000,"checked_before":-210863520000000000,"former_retention":null,"read_early":0,"read_early_at":0,"dropped_before":-210863520000000000,"shut_at":0,"expiring_before":-210863520000000000,"orphaned_before":-210863520000000000,"sealed_above":1735686000000000,"verified_at":1799104810218265,"complete_until":1799103600000000,"checkpoint":2,"checkpoint_at":1799104809188860,"totals":{"documents_processed":4,"documents_indexed":1,"documents_deleted":0,"pages_processed":4,"search_time_in_ms":198.003,"index_time_in_ms":7.951,"search_failures":0,"index_failures":0,"buckets_merged":0,"buckets_rebuilt":1,"documents_swept":0,"documents_too_late":0,"values_malformed":0,"buckets_kept":0},"run_count":2,"writing_run_count":1,"processing_time_in_ms":1.8280000000000285,"averages":[1.828,0.0,0.0]}');

INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (1, 1, 'checkpoint', 1, '2027-01-04 23:20:07.324142+00', 6.394, NULL, '2027-01-04 23:00:00+00', '{}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (1, 2, 'build', 2, '2027-01-04 23:20:07.743463+00', 328.019, NULL, '2027-01-04 23:00:00+00', '{"documents_processed": 4, "documents_indexed": 4, "pages_processed": 5, "search_time_in_ms": 312.653, "index_time_in_ms": 15.366, "buckets_rebuilt": 2}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (2, 3, 'checkpoint', 1, '2027-01-04 23:20:07.838961+00', 9.615, NULL, '2027-01-04 23:00:00+00', '{}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (2, 4, 'build', 2, '2027-01-04 23:20:07.883787+00', 10.931, NULL, '2027-01-04 23:20:07.883787+00', '{"documents_processed": 4, "documents_indexed": 2, "pages_processed": 1, "search_time_in_ms": 9.879, "index_time_in_ms": 1.052, "buckets_rebuilt": 1}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (3, 5, 'checkpoint', 1, '2027-01-04 23:20:08.132457+00', 12.675, NULL, '2027-01-04 23:00:00+00', '{}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (3, 6, 'build', 2, '2027-01-04 23:20:08.312112+00', 75.225, NULL, '2027-01-04 23:00:00+00', '{"documents_processed": 4, "documents_indexed": 4, "pages_processed": 5, "search_time_in_ms": 68.268, "index_time_in_ms": 6.957, "buckets_rebuilt": 2}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (4, 7, 'checkpoint', 1, '2027-01-04 23:20:08.449073+00', 4.468, NULL, '2027-01-04 23:00:00+00', '{}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (4, 8, 'build', 2, '2027-01-04 23:20:08.493454+00', 14.564, NULL, '2027-01-04 23:00:00+00', '{"documents_processed": 4, "documents_indexed": 2, "pages_processed": 5, "search_time_in_ms": 12.869, "index_time_in_ms": 1.695, "buckets_rebuilt": 2}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (5, 9, 'checkpoint', 1, '2027-01-04 23:20:08.607301+00', 10.87, NULL, '2027-01-04 23:00:00+00', '{}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (5, 10, 'build', 2, '2027-01-04 23:20:08.69776+00', 45.434, NULL, '2027-01-04 23:00:00+00', '{"documents_processed": 3, "documents_indexed": 2, "pages_processed": 5, "search_time_in_ms": 38.394, "index_time_in_ms": 7.04, "buckets_rebuilt": 2}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (6, 11, 'checkpoint', 1, '2027-01-04 23:20:08.929118+00', 1.828, NULL, '2027-01-04 23:00:00+00', '{}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (6, 12, 'build', 2, '2027-01-04 23:20:09.18886+00', 205.954, NULL, '2027-01-04 23:20:09.18886+00', '{"documents_processed": 4, "documents_indexed": 1, "pages_processed": 4, "search_time_in_ms": 198.003, "index_time_in_ms": 7.951, "buckets_rebuilt": 1}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (5, 13, 'build', 3, '2027-01-04 23:20:10.018693+00', 32.802, NULL, '2025-01-01 11:00:00+00', '{"documents_processed": 2, "pages_processed": 2, "search_time_in_ms": 27.052, "index_time_in_ms": 5.75}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (1, 14, 'checkpoint', 3, '2027-01-04 23:20:10.218265+00', 146.422, '2027-01-04 23:00:00+00', '2027-01-04 23:00:00+00', '{"documents_processed": 3, "pages_processed": 1, "search_time_in_ms": 133.342}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (2, 15, 'sweep', 2, '2027-01-04 23:20:10.416876+00', 25.593, NULL, '2027-01-04 23:00:00+00', '{"documents_deleted": 1, "pages_processed": 1, "search_time_in_ms": 13.502, "index_time_in_ms": 3.432, "buckets_rebuilt": 1, "documents_swept": 1}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (3, 16, 'checkpoint', 3, '2027-01-04 23:20:10.611965+00', 93.136, '2027-01-04 23:00:00+00', '2027-01-04 23:00:00+00', '{"documents_processed": 3, "pages_processed": 1, "search_time_in_ms": 54.998}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (4, 17, 'checkpoint', 3, '2027-01-04 23:20:10.84373+00', 27.815, '2027-01-04 23:00:00+00', '2027-01-04 23:00:00+00', '{"documents_processed": 3, "pages_processed": 1, "search_time_in_ms": 17.193, "index_time_in_ms": 0.007}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (5, 18, 'sweep', 3, '2027-01-04 23:20:10.96752+00', 36.823, '2025-01-01 11:00:00+00', '2027-01-04 23:00:00+00', '{"pages_processed": 2, "search_time_in_ms": 33.917, "documents_swept": 1}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (5, 19, 'sweep', 3, '2027-01-04 23:20:11.031963+00', 19.379, NULL, NULL, '{"pages_processed": 1, "search_time_in_ms": 18.582}', NULL);

INSERT INTO transformd.t1_686f03a4eefe688c VALUES ('2025-01-01 12:00:00+00', '\x00000002000000190000000161000000190000000130', '2025-01-01 11:00:00+00', 'a', 0, 1, 1, false);
INSERT INTO transformd.t1_686f03a4eefe688c VALUES ('2025-01-01 11:00:00+00', '\x0000000200000019ffffffff000000190000000130', '2025-01-01 10:00:00+00', NULL, 0, 1, 1, false);
INSERT INTO transformd.t1_686f03a4eefe688c VALUES ('2025-01-01 11:00:00+00', '\x00000002000000190000000161000000190000000130', '2025-01-01 10:00:00+00', 'a', 0, 2, 2, false);

INSERT INTO transformd.t1_a474b3c11674a8d9 VALUES ('2025-01-01 11:00:00+00', '\x00000002000000190000000161000000190000000130', 'a', 0, 1, 1, 9, 9, 9, 9, 81, 1, 4, 4, 4, NULL, 4, 16.0000000000000000000000000000000000000000, 1, 18, 0, NULL, 0, 1, 36, NULL, 1, 9, '\x3100000026010c010000000000000000000000000000000000000000000000000000000000000000000000', NULL, 4, '{4.038684719535784}', '\x7300000004dff0d2c0', 1, '[{"f1": true, "f2": "2025-01-01T11:05:00+00:00", "f3": 4, "f4": 9}]', 1, 4, 0, 1, false);
INSERT INTO transformd.t1_a474b3c11674a8d9 VALUES ('2025-01-01 10:00:00+00', '\x0000000200000019ffffffff000000190000000130', NULL, 0, 1, 1, 3, 3, 3, 3, 9, 0, NULL, NULL, NULL, NULL, NULL, NULL, 1, 6, 0, NULL, 0, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, '\x73000000048f0751d8', 1, '[{"f1": true, "f2": "2025-01-01T10:25:00+00:00", "f3": 3, "f4": 3}]', 0, NULL, 1, 0, false);
INSERT INTO transformd.t1_a474b3c11674a8d9 VALUES ('2025-01-01 10:00:00+00', '\x00000002000000190000000161000000190000000130', 'a', 0, 2, 2, 1, 6, 7, 7, 37, 2, 1.5, 2.5, 4, NULL, 4, 8.5000000000000000000000000000000000000000, 2, 14, 1, 2, 0, 2, 16.5, NULL, 2, 7, '\x310000004cff0b000000000000000000000000000000000000000000010000000000000000000000000000000c000000000000000000000001000000000000000000000000000000000000000000000000', NULL, 1.5, '{2.0043932376983595}', '\x7300000008da61aaf9ff76086c', 2, '[{"f1": true, "f2": "2025-01-01T10:15:00+00:00", "f3": 2, "f4": 6}]', 1, 2.5, 1, 1, false);

INSERT INTO transformd.t1_bc8c2042cfd92b1d VALUES ('2025-01-01 11:00:00+00', '\x00000002000000190000000161000000190000000130', '\x00000001000000190000000178', 'a', 0, 'x', 1, false);
INSERT INTO transformd.t1_bc8c2042cfd92b1d VALUES ('2025-01-01 10:00:00+00', '\x00000002000000190000000161000000190000000130', '\x00000001000000190000000178', 'a', 0, 'x', 2, false);
INSERT INTO transformd.t1_bc8c2042cfd92b1d VALUES ('2025-01-01 10:00:00+00', '\x00000002000000190000000161000000190000000130', '\x00000001000000190000000179', 'a', 0, 'y', 1, false);

INSERT INTO transformd.t2_a77fca2ab1bc4dcd VALUES ('-infinity', '\x00000001000000190000000161', 'a', 1, '[{"f1": true, "f2": "2025-01-01T11:05:00+00:00", "f3": 4, "f4": 4, "f5": "2025-01-01T11:05:00+00:00", "f6": 9, "f7": 4, "f8": "{x}", "f9": "{}"}]', false);

INSERT INTO transformd.t3_8307e57adb3d8f6f VALUES ('2025-01-01 10:00:00+00', '\x0000000100000019000000056669727374', 'first', 2, 2, 14, '{1735725900.000000,1,1735726500.000000,6,5,NULL,NULL,NULL,NULL}', '{1735725900.000000,1.5,1735726500.000000,2.5,1200.00000000,NULL,NULL,1735729500.000000,4}', '\x7300000008da61aaf9ff76086c', 2, false);
INSERT INTO transformd.t3_8307e57adb3d8f6f VALUES ('2025-01-01 10:00:00+00', '\x0000000100000019ffffffff', NULL, 1, 0, NULL, '{1735727100.000000,3,1735727100.000000,3,0,NULL,NULL,NULL,NULL}', NULL, '\x73000000048f0751d8', 1, false);
INSERT INTO transformd.t3_8307e57adb3d8f6f VALUES ('2025-01-01 11:00:00+00', '\x0000000100000019000000056669727374', 'first', 1, 1, 27, '{1735729500.000000,9,1735729500.000000,9,0,1735726500.000000,6,NULL,NULL}', '{1735729500.000000,4,1735729500.000000,4,0,1735726500.000000,2.5,NULL,NULL}', '\x7300000004dff0d2c0', 1, false);

INSERT INTO transformd.t4_47ccf75ee958d0ff VALUES ('2025-01-01 11:00:00+00', '\x', 1, 1, 9, false);
INSERT INTO transformd.t4_47ccf75ee958d0ff VALUES ('2025-01-01 10:00:00+00', '\x', 3, 3, 10, false);

INSERT INTO transformd.t5_8307e57adb3d8f6f VALUES ('2025-01-01 11:00:00+00', '\x0000000100000019000000056669727374', 'first', 1, 0, 1, 9, 1, 4, 16.0000000000000000000000000000000000000000, 1, '[{"f1": "2025-01-01T11:05:00+00:00", "f2": 4, "f3": 9}]', false);
INSERT INTO transformd.t5_8307e57adb3d8f6f VALUES ('2025-01-01 10:00:00+00', '\x0000000100000019000000056669727374', 'first', 2, 0, 2, 7, 2, 4, 8.5000000000000000000000000000000000000000, 1, '[{"f1": "2025-01-01T10:15:00+00:00", "f2": 2, "f3": 6}]', false);

INSERT INTO transformd.t6_1286f41cf1ff04fa VALUES ('2024-12-31 23:00:00+00', '\x', '2024-12-31 23:00:00+00', 4, 4, false);

INSERT INTO transformd.t6_4fb7eb487578bc4f VALUES ('2024-12-31 23:00:00+00', '\x', '\x00000001000000190000000178', 'x', 3, false);
INSERT INTO transformd.t6_4fb7eb487578bc4f VALUES ('2024-12-31 23:00:00+00', '\x', '\x00000001000000190000000179', 'y', 1, false);

INSERT INTO transformd.t6_b60bf8a1b6222993 VALUES ('2024-12-31 23:00:00+00', '\x', 4, 4, 1, 9, 19, 19, 127, 3, 1.5, 4, 8, NULL, 8, 24.5000000000000000000000000000000000000000, 4, 38, 1, 2, 0, 3, 52.5, NULL, 3, 16, '\x3100000072ff0b000000000000000000000000000000000000000000010000000000000000000000000000000c000000000000000000000001000000000000000000000000000000000000000000000000010c010000000000000000000000000000000000000000000000000000000000000000000000', NULL, 1.5, '{2.495864414459849}', '\x73000000108f0751d8da61aaf9dff0d2c0ff76086c', 4, '[{"f1": true, "f2": "2025-01-01T11:05:00+00:00", "f3": 4, "f4": 9}]', 2, 4, 2, 2, false);

SELECT pg_catalog.setval('public.ev_id_seq', 4, true);

SELECT pg_catalog.setval('transformd.capture_595cfab5bd_alarm', 1799104808121599, true);

SELECT pg_catalog.setval('transformd.capture_595cfab5bd_limit', 500000, true);

SELECT pg_catalog.setval('transformd.capture_595cfab5bd_number', 1, true);

SELECT pg_catalog.setval('transformd.capture_89fd28ff46_alarm', 1799104808087012, true);

SELECT pg_catalog.setval('transformd.capture_89fd28ff46_limit', 500000, true);

SELECT pg_catalog.setval('transformd.capture_89fd28ff46_number', 0, true);

SELECT pg_catalog.setval('transformd.capture_a34bd34425_alarm', 1799104807310122, true);

SELECT pg_catalog.setval('transformd.capture_a34bd34425_limit', 500000, true);

SELECT pg_catalog.setval('transformd.capture_a34bd34425_number', 3, true);

SELECT pg_catalog.setval('transformd.capture_a34bd34425_watermark_216bb2', 1799103600000, true);

SELECT pg_catalog.setval('transformd.definitions_number_seq', 6, true);

SELECT pg_catalog.setval('transformd.parent_changes_number_seq', 1, false);

SELECT pg_catalog.setval('transformd.runs_number_seq', 19, true);

ALTER TABLE ONLY public.ev
    ADD CONSTRAINT ev_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.kinds
    ADD CONSTRAINT kinds_pkey PRIMARY KEY (k);

ALTER TABLE ONLY public.prices
    ADD CONSTRAINT prices_pkey PRIMARY KEY (k, since);

ALTER TABLE ONLY transformd.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);

ALTER TABLE ONLY transformd.built
    ADD CONSTRAINT built_int4range_buckets_excl EXCLUDE USING gist (int4range(transform, transform, '[]'::text) WITH &&, buckets WITH &&);

ALTER TABLE ONLY transformd.built
    ADD CONSTRAINT built_pkey PRIMARY KEY (transform, buckets);

ALTER TABLE ONLY transformd.capture_595cfab5bd_readers
    ADD CONSTRAINT capture_595cfab5bd_readers_pkey PRIMARY KEY (id);

ALTER TABLE ONLY transformd.capture_89fd28ff46_readers
    ADD CONSTRAINT capture_89fd28ff46_readers_pkey PRIMARY KEY (id);

ALTER TABLE ONLY transformd.capture_a34bd34425_readers
    ADD CONSTRAINT capture_a34bd34425_readers_pkey PRIMARY KEY (id);

ALTER TABLE ONLY transformd.definitions
    ADD CONSTRAINT definitions_id_key UNIQUE (id);

ALTER TABLE ONLY transformd.definitions
    ADD CONSTRAINT definitions_pkey PRIMARY KEY (number);

ALTER TABLE ONLY transformd.issues
    ADD CONSTRAINT issues_pkey PRIMARY KEY (transform, kind);

ALTER TABLE ONLY transformd.parent_changes
    ADD CONSTRAINT parent_changes_pkey PRIMARY KEY (transform, number);

ALTER TABLE ONLY transformd.progress
    ADD CONSTRAINT progress_pkey PRIMARY KEY (transform);

ALTER TABLE ONLY transformd.remote_destinations
    ADD CONSTRAINT remote_destinations_pkey PRIMARY KEY (id);

ALTER TABLE ONLY transformd.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (transform, number);

ALTER TABLE ONLY transformd.t1_686f03a4eefe688c
    ADD CONSTRAINT t1_686f03a4eefe688c_pkey PRIMARY KEY (bucket, id, origin);

ALTER TABLE ONLY transformd.t1_a474b3c11674a8d9
    ADD CONSTRAINT t1_a474b3c11674a8d9_pkey PRIMARY KEY (bucket, id);

ALTER TABLE ONLY transformd.t1_bc8c2042cfd92b1d
    ADD CONSTRAINT t1_bc8c2042cfd92b1d_pkey PRIMARY KEY (bucket, id, inner_id);

ALTER TABLE ONLY transformd.t2_a77fca2ab1bc4dcd
    ADD CONSTRAINT t2_a77fca2ab1bc4dcd_pkey PRIMARY KEY (bucket, id);

ALTER TABLE ONLY transformd.t3_8307e57adb3d8f6f
    ADD CONSTRAINT t3_8307e57adb3d8f6f_pkey PRIMARY KEY (bucket, id);

ALTER TABLE ONLY transformd.t4_47ccf75ee958d0ff
    ADD CONSTRAINT t4_47ccf75ee958d0ff_pkey PRIMARY KEY (bucket, id);

ALTER TABLE ONLY transformd.t5_8307e57adb3d8f6f
    ADD CONSTRAINT t5_8307e57adb3d8f6f_pkey PRIMARY KEY (bucket, id);

ALTER TABLE ONLY transformd.t6_1286f41cf1ff04fa
    ADD CONSTRAINT t6_1286f41cf1ff04fa_pkey PRIMARY KEY (bucket, id, origin);

ALTER TABLE ONLY transformd.t6_4fb7eb487578bc4f
    ADD CONSTRAINT t6_4fb7eb487578bc4f_pkey PRIMARY KEY (bucket, id, inner_id);

ALTER TABLE ONLY transformd.t6_b60bf8a1b6222993
    ADD CONSTRAINT t6_b60bf8a1b6222993_pkey PRIMARY KEY (bucket, id);

CREATE INDEX ev_k_idx ON public.ev USING btree (k);

CREATE INDEX ev_ts_idx ON public.ev USING btree (ts);

CREATE UNIQUE INDEX transformd_1d582f6257_keys ON public.gauged USING btree (hour) NULLS NOT DISTINCT;

CREATE UNIQUE INDEX transformd_24ed4387d0_keys ON public.hourly USING btree (hour, k, band) NULLS NOT DISTINCT;

CREATE UNIQUE INDEX transformd_398eca6be6_keys ON public.queried USING btree (hour, family) NULLS NOT DISTINCT;

CREATE UNIQUE INDEX transformd_3c89a70516_keys ON public.daily USING btree (day) NULLS NOT DISTINCT;

CREATE UNIQUE INDEX transformd_87bfd65b8e_keys ON public.newest USING btree (k) NULLS NOT DISTINCT;

CREATE UNIQUE INDEX transformd_f6d3318f2c_keys ON public.priced USING btree (hour, family) NULLS NOT DISTINCT;

CREATE INDEX capture_595cfab5bd_log_xid ON transformd.capture_595cfab5bd_log USING btree (xid);

CREATE INDEX capture_89fd28ff46_log_xid ON transformd.capture_89fd28ff46_log USING btree (xid);

CREATE INDEX capture_a34bd34425_log_xid ON transformd.capture_a34bd34425_log USING btree (xid);

CREATE INDEX t1_686f03a4eefe688c_origin_id_idx ON transformd.t1_686f03a4eefe688c USING btree (origin, id);

CREATE INDEX t1_a474b3c11674a8d9_bucket_idx ON transformd.t1_a474b3c11674a8d9 USING btree (bucket) WHERE (s_b4f88238c6d7d902 > 0);

CREATE INDEX t3_8307e57adb3d8f6f_series ON transformd.t3_8307e57adb3d8f6f USING btree (id, bucket);

CREATE INDEX t5_8307e57adb3d8f6f_bucket_idx ON transformd.t5_8307e57adb3d8f6f USING btree (bucket) WHERE (s_653657c9140041d0 > 0);

CREATE INDEX t6_1286f41cf1ff04fa_origin_id_idx ON transformd.t6_1286f41cf1ff04fa USING btree (origin, id);

CREATE INDEX t6_b60bf8a1b6222993_bucket_idx ON transformd.t6_b60bf8a1b6222993 USING btree (bucket) WHERE (s_b4f88238c6d7d902 > 0);

CREATE TRIGGER transformd_595cfab5bd_delete AFTER DELETE ON public.prices FOR EACH ROW EXECUTE FUNCTION transformd.capture_595cfab5bd_trigger();

ALTER TABLE public.prices ENABLE ALWAYS TRIGGER transformd_595cfab5bd_delete;

CREATE TRIGGER transformd_595cfab5bd_insert AFTER INSERT ON public.prices FOR EACH ROW EXECUTE FUNCTION transformd.capture_595cfab5bd_trigger();

ALTER TABLE public.prices ENABLE ALWAYS TRIGGER transformd_595cfab5bd_insert;

CREATE TRIGGER transformd_595cfab5bd_update AFTER UPDATE ON public.prices FOR EACH ROW EXECUTE FUNCTION transformd.capture_595cfab5bd_trigger();

ALTER TABLE public.prices ENABLE ALWAYS TRIGGER transformd_595cfab5bd_update;

CREATE TRIGGER transformd_89fd28ff46_delete AFTER DELETE ON public.kinds FOR EACH ROW EXECUTE FUNCTION transformd.capture_89fd28ff46_trigger();

ALTER TABLE public.kinds ENABLE ALWAYS TRIGGER transformd_89fd28ff46_delete;

CREATE TRIGGER transformd_89fd28ff46_insert AFTER INSERT ON public.kinds FOR EACH ROW EXECUTE FUNCTION transformd.capture_89fd28ff46_trigger();

ALTER TABLE public.kinds ENABLE ALWAYS TRIGGER transformd_89fd28ff46_insert;

CREATE TRIGGER transformd_89fd28ff46_update AFTER UPDATE ON public.kinds FOR EACH ROW EXECUTE FUNCTION transformd.capture_89fd28ff46_trigger();

ALTER TABLE public.kinds ENABLE ALWAYS TRIGGER transformd_89fd28ff46_update;

CREATE TRIGGER transformd_a34bd34425_delete AFTER DELETE ON public.ev FOR EACH ROW WHEN ((current_setting('transformd.da34bd34425'::text, (((ROW(old.ts))::transformd.capture_a34bd34425_times_648193_delete IS NULL) IS NOT NULL)) IS DISTINCT FROM 'skip'::text)) EXECUTE FUNCTION transformd.capture_a34bd34425_trigger();

ALTER TABLE public.ev ENABLE ALWAYS TRIGGER transformd_a34bd34425_delete;

CREATE TRIGGER transformd_a34bd34425_insert AFTER INSERT ON public.ev FOR EACH ROW WHEN ((current_setting('transformd.ia34bd34425'::text, (((ROW(new.ts))::transformd.capture_a34bd34425_times_648193_insert IS NULL) IS NOT NULL)) IS DISTINCT FROM 'skip'::text)) EXECUTE FUNCTION transformd.capture_a34bd34425_trigger();

ALTER TABLE public.ev ENABLE ALWAYS TRIGGER transformd_a34bd34425_insert;

CREATE TRIGGER transformd_a34bd34425_update AFTER UPDATE ON public.ev FOR EACH ROW EXECUTE FUNCTION transformd.capture_a34bd34425_trigger();

ALTER TABLE public.ev ENABLE ALWAYS TRIGGER transformd_a34bd34425_update;

ALTER TABLE ONLY transformd.built
    ADD CONSTRAINT built_transform_fkey FOREIGN KEY (transform) REFERENCES transformd.definitions(number) ON DELETE CASCADE;

ALTER TABLE ONLY transformd.issues
    ADD CONSTRAINT issues_transform_fkey FOREIGN KEY (transform) REFERENCES transformd.definitions(number) ON DELETE CASCADE;

ALTER TABLE ONLY transformd.parent_changes
    ADD CONSTRAINT parent_changes_transform_fkey FOREIGN KEY (transform) REFERENCES transformd.definitions(number) ON DELETE CASCADE;

ALTER TABLE ONLY transformd.progress
    ADD CONSTRAINT progress_transform_fkey FOREIGN KEY (transform) REFERENCES transformd.definitions(number) ON DELETE CASCADE;

ALTER TABLE ONLY transformd.runs
    ADD CONSTRAINT runs_transform_fkey FOREIGN KEY (transform) REFERENCES transformd.definitions(number) ON DELETE CASCADE;
