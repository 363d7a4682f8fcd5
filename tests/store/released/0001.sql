-- Format 0001, by pg_dump --no-owner --no-privileges --inserts. Never edit it.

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

CREATE FUNCTION transformd.capture_231aa86a04_gate_delete(timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql
    AS $_$
            DECLARE
                first float8 := floor(date_part('epoch', $1) / 3600) * 3600;
                last float8 := floor(date_part('epoch', $1) / 3600) * 3600 + 3600;
                seen text := coalesce(nullif(current_setting('transformd.d231aa86a04r', true), '')::bigint, 0) + 1;
                done text := set_config('transformd.d231aa86a04r', seen, true);
            BEGIN
                IF first < coalesce(nullif(current_setting('transformd.d231aa86a04f', true), '')::float8, 'Infinity') THEN
                    done := set_config('transformd.d231aa86a04f', first::numeric::text, true);
                END IF;
                IF last > coalesce(nullif(current_setting('transformd.d231aa86a04t', true), '')::float8, '-Infinity') THEN
                    done := set_config('transformd.d231aa86a04t', last::numeric::text, true);
                END IF;
                IF seen::bigint > 10000 THEN
                    first := coalesce(nullif(current_setting('transformd.d231aa86a04f', true), '')::float8, 'Infinity');
                    done := set_config('transformd.d231aa86a04c', first::numeric::text, true);
                END IF;
                RETURN true;
            END$_$;

CREATE FUNCTION transformd.capture_231aa86a04_gate_insert(timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql
    AS $_$
            DECLARE
                first float8 := floor(date_part('epoch', $1) / 3600) * 3600;
                last float8 := floor(date_part('epoch', $1) / 3600) * 3600 + 3600;
                seen text := coalesce(nullif(current_setting('transformd.i231aa86a04r', true), '')::bigint, 0) + 1;
                done text := set_config('transformd.i231aa86a04r', seen, true);
            BEGIN
                IF first < coalesce(nullif(current_setting('transformd.i231aa86a04f', true), '')::float8, 'Infinity') THEN
                    done := set_config('transformd.i231aa86a04f', first::numeric::text, true);
                END IF;
                IF last > coalesce(nullif(current_setting('transformd.i231aa86a04t', true), '')::float8, '-Infinity') THEN
                    done := set_config('transformd.i231aa86a04t', last::numeric::text, true);
                END IF;
                IF seen::bigint > 10000 THEN
                    first := coalesce(nullif(current_setting('transformd.i231aa86a04f', true), '')::float8, 'Infinity');
                    done := set_config('transformd.i231aa86a04c', first::numeric::text, true);
                END IF;
                RETURN true;
            END$_$;

CREATE FUNCTION transformd.capture_231aa86a04_gate_update(timestamp with time zone, timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql
    AS $_$
            DECLARE
                first float8 := floor(date_part('epoch', least($1, $2)) / 3600) * 3600;
                last float8 := floor(date_part('epoch', greatest($1, $2)) / 3600) * 3600 + 3600;
                seen text := coalesce(nullif(current_setting('transformd.u231aa86a04r', true), '')::bigint, 0) + 1;
                done text := set_config('transformd.u231aa86a04r', seen, true);
            BEGIN
                IF first < coalesce(nullif(current_setting('transformd.u231aa86a04f', true), '')::float8, 'Infinity') THEN
                    done := set_config('transformd.u231aa86a04f', first::numeric::text, true);
                END IF;
                IF last > coalesce(nullif(current_setting('transformd.u231aa86a04t', true), '')::float8, '-Infinity') THEN
                    done := set_config('transformd.u231aa86a04t', last::numeric::text, true);
                END IF;
                IF seen::bigint > 10000 THEN
                    first := coalesce(nullif(current_setting('transformd.u231aa86a04f', true), '')::float8, 'Infinity');
                    done := set_config('transformd.u231aa86a04c', first::numeric::text, true);
                END IF;
                RETURN true;
            END$_$;

CREATE FUNCTION transformd.capture_231aa86a04_watermark() RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    AS $$BEGIN RETURN pg_catalog.pg_sequence_last_value('transformd.capture_231aa86a04_watermark'::pg_catalog.regclass); END$$;

CREATE FUNCTION transformd.capture_231aa86a04_write() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET extra_float_digits TO '3'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    AS $$
            DECLARE
                notes text := 'transformd.' || lower(left(TG_OP, 1)) || '231aa86a04';
                first text := current_setting(notes || 'c', true);
                last text;
                before text[];
                after text[];
                span tstzrange;
                kept int;
            BEGIN
                IF first <> '' THEN
                    last := coalesce(nullif(current_setting(notes || 't', true), ''), 'Infinity');
                    IF first || last = current_setting(notes || 'l', true) THEN RETURN NULL; END IF;
                END IF;
                BEGIN
                    IF first <> '' THEN
                        span := tstzrange(to_timestamp(least(first::float8, last::float8 - 1, 9e12)),
                                          to_timestamp(greatest(last::float8, -2e11)));
                        kept := CASE WHEN TG_OP <> 'DELETE' THEN current_setting(notes || 'r')::int END;
                        last := set_config(notes || 'l', first || last, true);
                    ELSE
                        IF TG_OP <> 'INSERT' THEN before := ARRAY[OLD."attrs"::text, OLD."f"::text, OLD."id"::text, OLD."k"::text, OLD."tags"::text, OLD."ts"::text, OLD."v"::text]::text[]; END IF;
                        IF TG_OP <> 'DELETE' THEN after := ARRAY[NEW."attrs"::text, NEW."f"::text, NEW."id"::text, NEW."k"::text, NEW."tags"::text, NEW."ts"::text, NEW."v"::text]::text[]; END IF;
                        IF before = after THEN RETURN NULL; END IF;
                    END IF;
                EXCEPTION WHEN OTHERS THEN
                    before := NULL; after := NULL; span := '[-infinity,infinity)';
                END;
                IF nextval('transformd.capture_231aa86a04_number') <= pg_catalog.pg_sequence_last_value('transformd.capture_231aa86a04_limit'::pg_catalog.regclass) THEN
                    INSERT INTO transformd.capture_231aa86a04_log (old, new, buckets, rows_kept)
                    VALUES (before, after, span, kept);
                END IF;
                RETURN NULL;
            END$$;

CREATE FUNCTION transformd.refuse(reason text) RETURNS boolean
    LANGUAGE plpgsql PARALLEL SAFE
    AS $$ BEGIN RAISE USING ERRCODE = 'TD001', MESSAGE = reason; END $$;

SET default_tablespace = '';

SET default_table_access_method = heap;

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

ALTER TABLE public.ev ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.ev_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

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

CREATE TABLE transformd.alembic_version (
    version_num character varying(32) NOT NULL
);

CREATE TABLE transformd.built (
    transform integer NOT NULL,
    buckets tstzrange NOT NULL,
    snapshot text,
    statistics json
);

CREATE TABLE transformd.capture_231aa86a04_log (
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    logged_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    old text[],
    new text[],
    buckets tstzrange,
    rows_kept integer
);

ALTER TABLE ONLY transformd.capture_231aa86a04_log REPLICA IDENTITY FULL;

CREATE SEQUENCE transformd.capture_231aa86a04_beat
    START WITH 0
    INCREMENT BY 1
    MINVALUE 0
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE transformd.capture_231aa86a04_beat OWNED BY transformd.capture_231aa86a04_log.xid;

CREATE SEQUENCE transformd.capture_231aa86a04_limit
    START WITH 0
    INCREMENT BY 1
    MINVALUE 0
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE transformd.capture_231aa86a04_limit OWNED BY transformd.capture_231aa86a04_log.xid;

CREATE SEQUENCE transformd.capture_231aa86a04_number
    START WITH 0
    INCREMENT BY 1
    MINVALUE 0
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE transformd.capture_231aa86a04_number OWNED BY transformd.capture_231aa86a04_log.xid;

CREATE SEQUENCE transformd.capture_231aa86a04_watermark
    START WITH -210863520000000
    INCREMENT BY 1
    MINVALUE -210863520000000
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE transformd.capture_231aa86a04_watermark OWNED BY transformd.capture_231aa86a04_log.xid;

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
 SELECT d.id,
        CASE
            WHEN d.is_stopped THEN 'stopped'::text
            WHEN i.has_failed THEN 'failed'::text
            ELSE p.state
        END AS state,
        CASE
            WHEN i.is_red THEN 'red'::text
            WHEN (NOT i.is_red) THEN 'yellow'::text
            ELSE 'green'::text
        END AS health,
    p.complete_until,
    p.verified_at,
    p.sealed_before
   FROM ((transformd.definitions d
     JOIN transformd.progress p ON ((p.transform = d.number)))
     CROSS JOIN LATERAL ( SELECT bool_or((issues.health = 'red'::text)) AS is_red,
            bool_or(((issues.kind = 'failure'::text) AND (issues.health = 'red'::text))) AS has_failed
           FROM transformd.issues
          WHERE ((issues.transform = d.number) AND (issues.expires_at > now()))) i);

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
    s_b4f88238c6d7d902 bigint,
    s_de1f4b982f9e33e3 bigint,
    s_73c50ab8763f5c82 numeric,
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

CREATE TABLE transformd.t3_1286f41cf1ff04fa (
    bucket timestamp with time zone NOT NULL,
    id bytea NOT NULL,
    origin timestamp with time zone NOT NULL,
    n bigint,
    s_80bbd782c874b0ae bigint,
    stale boolean NOT NULL
)
WITH (fillfactor='90');

CREATE TABLE transformd.t3_4fb7eb487578bc4f (
    bucket timestamp with time zone NOT NULL,
    id bytea NOT NULL,
    inner_id bytea NOT NULL,
    k1 text,
    n bigint,
    stale boolean NOT NULL
)
WITH (fillfactor='90');

CREATE TABLE transformd.t3_b60bf8a1b6222993 (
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
    s_b4f88238c6d7d902 bigint,
    s_de1f4b982f9e33e3 bigint,
    s_73c50ab8763f5c82 numeric,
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
ALTER TABLE ONLY transformd.t3_b60bf8a1b6222993 ALTER COLUMN s_95ec5d3d2881f210 SET STORAGE EXTERNAL;
ALTER TABLE ONLY transformd.t3_b60bf8a1b6222993 ALTER COLUMN s_d146578de6b68e15 SET STORAGE EXTERNAL;

CREATE TABLE transformd.t3_lock (
);

INSERT INTO public.daily VALUES ('2024-12-31 23:00:00+00', 4, 4, 1, 9, 4.75, 19, 127, 9.1875, 3.031088913245535, 3, 1.5, 4, 2.6666666666666665, 8, 24.5, 1.0555555555555556, 1.0274023338281628, 38, 2.0000000000000000, 3.28125, 2.495864414459849, 4, 9, 2, 4, 2, 2, '{"x": 3, "y": 1}', 4);

INSERT INTO public.ev VALUES (4, '2025-01-01 11:05:00+00', 'a', 9, 4, '{x}', '{}');

INSERT INTO public.hourly VALUES ('2025-01-01 10:00:00+00', NULL, 0, 1, 1, 3, 3, 3, 3, 9, 0, 0, 0, NULL, NULL, NULL, 0, NULL, NULL, NULL, 6, NULL, NULL, NULL, 1, 3, 0, NULL, 1, 0, '{}', 0);
INSERT INTO public.hourly VALUES ('2025-01-01 10:00:00+00', 'a', 0, 2, 2, 1, 6, 3.5, 7, 37, 6.25, 2.5, 2, 1.5, 2.5, 2, 4, 8.5, 0.25, 0.5, 14, 2.0000000000000000, 2.357142857142857, 2.0043932376983595, 2, 6, 1, 2.5, 1, 1, '{"x": 2, "y": 1}', 0);
INSERT INTO public.hourly VALUES ('2025-01-01 11:00:00+00', 'a', 0, 1, 1, 9, 9, 9, 9, 81, 0, 0, 1, 4, 4, 4, 4, 16, 0, 0, 18, NULL, 4, 4.038684719535784, 1, 9, 1, 4, 0, 1, '{"x": 1}', 2);

INSERT INTO public.newest VALUES ('a', 4, '2025-01-01 11:05:00+00', 9, 4, '{x}', '{}');

INSERT INTO transformd.alembic_version VALUES ('0001');

INSERT INTO transformd.definitions OVERRIDING SYSTEM VALUE VALUES (1, 'hourly', 3, '{"id": "hourly", "source": {"table": "ev", "query": {"bool": {"must_not": [{"term": {"k": {"value": "hidden"}}}]}}, "retention": "forever"}, "sync": {"capture": "triggers", "time": {"field": "ts"}}, "pivot": {"group_by": {"hour": {"date_histogram": {"field": "ts", "calendar_interval": "1h", "time_zone": "Europe/Berlin"}}, "k": {"terms": {"field": "k"}}, "band": {"histogram": {"field": "v", "interval": 100.0}}}, "aggregations": {"v": {"extended_stats": {"field": "v"}}, "f": {"extended_stats": {"field": "f"}}, "twice": {"sum": {"script": {"source": "doc[''v''].value * 2"}}}, "width": {"avg": {"field": "attrs.w"}}, "weighted": {"weighted_avg": {"value": {"field": "f"}, "weight": {"field": "v"}}}, "p": {"percentiles": {"field": "f", "approximate": true, "percents": [50.0]}}, "kinds": {"cardinality": {"field": "v", "approximate": true}}, "last": {"top_metrics": {"metrics": [{"field": "v"}], "sort": [{"field": "ts", "order": "desc"}]}}, "large": {"filter": {"range": {"v": {"gte": 5}}}, "aggregations": {"top": {"max": {"field": "f"}}}}, "size": {"range": {"field": "v", "ranges": [{"key": "low", "to": 5}, {"key": "high", "from": 5}]}}, "tags": {"terms": {"field": "tags"}}, "before": {"time_shift": {"field": "ts", "shift": "-1h"}}}}}', NULL, '{"token":"231aa86a04","dest":{"schema":"public","name":"hourly","oid":16517,"columns":{"hour":{"sql_type":"timestamptz","meaning":"round 3600000000us calendar Europe/Berlin 0(\"ts\") or none","is_key":true},"k":{"sql_type":"text","meaning":"\"k\" or none","is_key":true},"band":{"sql_type":"double precision","meaning":"histogram 100.0 0.0(\"v\") or none","is_key":true},"doc_count":{"sql_type":"bigint","meaning":"count","is_key":false},"v_count":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_min":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_max":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_avg":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_sum":{"sql_type":"numeric","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_sum_of_squares":{"sql_type":"numeric","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_variance":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_std_deviation":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"f_count":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_min":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_max":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_avg":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_sum":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_sum_of_squares":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_variance":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_std_deviation":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"twice":{"sql_type":"numeric","meaning":"{\"sum\": {\"script\": {\"source\": \"doc[''v''].value * 2\"}}}","is_key":false},"width":{"sql_type":"numeric","meaning":"{\"avg\": {\"field\": \"attrs.w\"}}","is_key":false},"weighted":{"sql_type":"double precision","meaning":"{\"weighted_avg\": {\"value\": {\"field\": \"f\"}, \"weight\": {\"field\": \"v\"}}}","is_key":false},"p_50":{"sql_type":"double precision","meaning":"{\"percentiles\": {\"approximate\": true, \"field\": \"f\", \"percents\": [50.0]}}","is_key":false},"kinds":{"sql_type":"bigint","meaning":"{\"cardinality\": {\"approximate\": true, \"field\": \"v\"}}","is_key":false},"last_v":{"sql_type":"bigint","meaning":"{\"top_metrics\": {\"metrics\": [{\"field\": \"v\"}], \"sort\": [{\"field\": \"ts\", \"order\": \"desc\"}]}}","is_key":false},"large_doc_count":{"sql_type":"bigint","meaning":"{\"aggregations\": {\"top\": {\"max\": {\"field\": \"f\"}}}, \"filter\": {\"range\": {\"v\": {\"gte\": 5}}}}","is_key":false},"large_top":{"sql_type":"double precision","meaning":"{\"aggregations\": {\"top\": {\"max\": {\"field\": \"f\"}}}, \"filter\": {\"range\": {\"v\": {\"gte\": 5}}}}","is_key":false},"size_low":{"sql_type":"bigint","meaning":"{\"range\": {\"field\": \"v\", \"ranges\": [{\"key\": \"low\", \"to\": 5}, {\"from\": 5, \"key\": \"high\"}]}}","is_key":false},"size_high":{"sql_type":"bigint","meaning":"{\"range\": {\"field\": \"v\", \"ranges\": [{\"key\": \"low\", \"to\": 5}, {\"from\": 5, \"key\": \"high\"}]}}","is_key":false},"tags":{"sql_type":"jsonb","meaning":"{\"terms\": {\"field\": \"tags\"}}","is_key":false},"before":{"sql_type":"bigint","meaning":"{\"time_shift\": {\"field\": \"ts\", \"shift\": \"-1h\"}}","is_key":false}},"long_keys":false,"file":16517},"table":{"schema":"public","name":"ev","columns":{"id":{"name":"id","base_type":"int8","declared_type":"bigint","is_array":false,"not_null":true,"collation":null,"exact_equality":true,"number":1,"is_virtual":false},"ts":{"name":"ts","base_type":"timestamptz","declared_type":"timestamp with time zone","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":2,"is_virtual":false},"k":{"name":"k","base_type":"text","declared_type":"text","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":3,"is_virtual":false},"v":{"name":"v","base_type":"int4","declared_type":"integer","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":4,"is_virtual":false},"f":{"name":"f","base_type":"float8","declared_type":"double precision","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":5,"is_virtual":false},"tags":{"name":"tags","base_type":"text","declared_type":"text[]","is_array":true,"not_null":false,"collation":null,"exact_equality":true,"number":6,"is_virtual":false},"attrs":{"name":"attrs","base_type":"jsonb","declared_type":"jsonb","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":7,"is_virtual":false}},"primary_key":["id"],"sql_results":{},"former_names":{}},"table_oid":16387,"compiled_at":1798911159145049,"meaning":"c086570ccd536eba","tables":{"t1_a474b3c11674a8d9":{"bucket":"timestamptz","id":"bytea","k1":"text","k2":"double precision","n":"bigint","s_78bd0160e67d8c99":"bigint","s_1f86fc3285a49132":"bigint","s_76ed46d601d52bdf":"bigint","s_d5bbcb6ac3b276da":"numeric","s_812c293a4bce7aff":"numeric","s_f7ab82c63c7f0074":"numeric","s_e94c5328459edec1":"bigint","s_987a6e27221d32c4":"double precision","s_f76d63e709a232e3":"double precision","s_ff3dbacff70dba5d":"double precision","s_55a126d148a659de":"double precision","s_635ff72d309a37d5":"numeric","s_7ab03b0a0de260c8":"numeric","s_78937f4375ae3da7":"bigint","s_263333a2388b7be0":"numeric","s_b4f88238c6d7d902":"bigint","s_de1f4b982f9e33e3":"bigint","s_73c50ab8763f5c82":"numeric","s_f41ba0bfab41f14a":"bigint","s_a38147a4b5eec49e":"double precision","s_80ed73b72ddb9c4d":"double precision","s_250ca9d82129df92":"bigint","s_9282d8da4dfa443b":"numeric","s_95ec5d3d2881f210":"bytea","s_4ebe2eb8156a1309":"double precision","s_24874fd3ce86ca61":"double precision","s_ad4ecd65a0a79e3b":"double precision[]","s_d146578de6b68e15":"bytea","s_f7de28f0cb045053":"bigint","s_5ee88bbba6aa24e7":"jsonb","s_b7a075373b8c66de":"bigint","s_acc18b1335942242":"double precision","s_4ae43e07e5c06d2e":"bigint","s_92840214ef61c74a":"bigint"},"t1_686f03a4eefe688c":{"bucket":"timestamptz","id":"bytea","origin":"timestamptz","k1":"text","k2":"double precision","n":"bigint","s_80bbd782c874b0ae":"bigint"},"t1_bc8c2042cfd92b1d":{"bucket":"timestamptz","id":"bytea","inner_id":"bytea","k1":"text","k2":"double precision","k3":"text","n":"bigint"}},"columns":{"hour":{"sql_type":"timestamptz","meaning":"round 3600000000us calendar Europe/Berlin 0(\"ts\") or none","is_key":true},"k":{"sql_type":"text","meaning":"\"k\" or none","is_key":true},"band":{"sql_type":"double precision","meaning":"histogram 100.0 0.0(\"v\") or none","is_key":true},"doc_count":{"sql_type":"bigint","meaning":"count","is_key":false},"v_count":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_min":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_max":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_avg":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_sum":{"sql_type":"numeric","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_sum_of_squares":{"sql_type":"numeric","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_variance":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_std_deviation":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"f_count":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_min":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_max":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_avg":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_sum":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_sum_of_squares":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_variance":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_std_deviation":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"twice":{"sql_type":"numeric","meaning":"{\"sum\": {\"script\": {\"source\": \"doc[''v''].value * 2\"}}}","is_key":false},"width":{"sql_type":"numeric","meaning":"{\"avg\": {\"field\": \"attrs.w\"}}","is_key":false},"weighted":{"sql_type":"double precision","meaning":"{\"weighted_avg\": {\"value\": {\"field\": \"f\"}, \"weight\": {\"field\": \"v\"}}}","is_key":false},"p_50":{"sql_type":"double precision","meaning":"{\"percentiles\": {\"approximate\": true, \"field\": \"f\", \"percents\": [50.0]}}","is_key":false},"kinds":{"sql_type":"bigint","meaning":"{\"cardinality\": {\"approximate\": true, \"field\": \"v\"}}","is_key":false},"last_v":{"sql_type":"bigint","meaning":"{\"top_metrics\": {\"metrics\": [{\"field\": \"v\"}], \"sort\": [{\"field\": \"ts\", \"order\": \"desc\"}]}}","is_key":false},"large_doc_count":{"sql_type":"bigint","meaning":"{\"aggregations\": {\"top\": {\"max\": {\"field\": \"f\"}}}, \"filter\": {\"range\": {\"v\": {\"gte\": 5}}}}","is_key":false},"large_top":{"sql_type":"double precision","meaning":"{\"aggregations\": {\"top\": {\"max\": {\"field\": \"f\"}}}, \"filter\": {\"range\": {\"v\": {\"gte\": 5}}}}","is_key":false},"size_low":{"sql_type":"bigint","meaning":"{\"range\": {\"field\": \"v\", \"ranges\": [{\"key\": \"low\", \"to\": 5}, {\"from\": 5, \"key\": \"high\"}]}}","is_key":false},"size_high":{"sql_type":"bigint","meaning":"{\"range\": {\"field\": \"v\", \"ranges\": [{\"key\": \"low\", \"to\": 5}, {\"from\": 5, \"key\": \"high\"}]}}","is_key":false},"tags":{"sql_type":"jsonb","meaning":"{\"terms\": {\"field\": \"tags\"}}","is_key":false},"before":{"sql_type":"bigint","meaning":"{\"time_shift\": {\"field\": \"ts\", \"shift\": \"-1h\"}}","is_key":false}},"filled_from":{},"filling":[],"is_published":true,"source":{"stamp":"-8809454998891468288 -46800761917019805","shape":"8f9aba6b1e06e084","capture":"50a8c0fcdd4124b6","members":{"16387":{"stamp":"16387  2193","start":-18446744073709551616,"end":18446744073709551616}}},"children":{"daily":3}}', false);
INSERT INTO transformd.definitions OVERRIDING SYSTEM VALUE VALUES (2, 'newest', 2, '{"id": "newest", "source": {"table": "ev"}, "sync": {"time": {"field": "ts"}}, "latest": {"unique_key": ["k"], "sort": ["ts"]}}', NULL, '{"token":"6a685aff86","dest":{"schema":"public","name":"newest","oid":16571,"columns":{"k":{"sql_type":"text","meaning":"\"k\" or none","is_key":true},"id":{"sql_type":"bigint","meaning":"[\"id\", [\"ts\"]]","is_key":false},"ts":{"sql_type":"timestamptz","meaning":"[\"ts\", [\"ts\"]]","is_key":false},"v":{"sql_type":"integer","meaning":"[\"v\", [\"ts\"]]","is_key":false},"f":{"sql_type":"double precision","meaning":"[\"f\", [\"ts\"]]","is_key":false},"tags":{"sql_type":"text[]","meaning":"[\"tags\", [\"ts\"]]","is_key":false},"attrs":{"sql_type":"jsonb","meaning":"[\"attrs\", [\"ts\"]]","is_key":false}},"long_keys":false,"file":16571},"table":{"schema":"public","name":"ev","columns":{"id":{"name":"id","base_type":"int8","declared_type":"bigint","is_array":false,"not_null":true,"collation":null,"exact_equality":true,"number":1,"is_virtual":false},"ts":{"name":"ts","base_type":"timestamptz","declared_type":"timestamp with time zone","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":2,"is_virtual":false},"k":{"name":"k","base_type":"text","declared_type":"text","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":3,"is_virtual":false},"v":{"name":"v","base_type":"int4","declared_type":"integer","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":4,"is_virtual":false},"f":{"name":"f","base_type":"float8","declared_type":"double precision","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":5,"is_virtual":false},"tags":{"name":"tags","base_type":"text","declared_type":"text[]","is_array":true,"not_null":false,"collation":null,"exact_equality":true,"number":6,"is_virtual":false},"attrs":{"name":"attrs","base_type":"jsonb","declared_type":"jsonb","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":7,"is_virtual":false}},"primary_key":["id"],"sql_results":{},"former_names":{}},"table_oid":16387,"compiled_at":1798911160569559,"meaning":"6c8e3a39e74c0dfd","tables":{"t2_a77fca2ab1bc4dcd":{"bucket":"timestamptz","id":"bytea","k0":"text","n":"bigint","s_b6644bf3c9b13b37":"jsonb"}},"columns":{"k":{"sql_type":"text","meaning":"\"k\" or none","is_key":true},"id":{"sql_type":"bigint","meaning":"[\"id\", [\"ts\"]]","is_key":false},"ts":{"sql_type":"timestamptz","meaning":"[\"ts\", [\"ts\"]]","is_key":false},"v":{"sql_type":"integer","meaning":"[\"v\", [\"ts\"]]","is_key":false},"f":{"sql_type":"double precision","meaning":"[\"f\", [\"ts\"]]","is_key":false},"tags":{"sql_type":"text[]","meaning":"[\"tags\", [\"ts\"]]","is_key":false},"attrs":{"sql_type":"jsonb","meaning":"[\"attrs\", [\"ts\"]]","is_key":false}},"filled_from":{},"filling":[],"is_published":true,"source":{"stamp":"2444053154274516254 5769006198238862911","shape":"8f9aba6b1e06e084","capture":"","members":{"16387":{"stamp":"16387 ","start":-18446744073709551616,"end":18446744073709551616}}},"children":{}}', false);
INSERT INTO transformd.definitions OVERRIDING SYSTEM VALUE VALUES (3, 'daily', 3, '{"id": "daily", "source": {"transform": "hourly"}, "pivot": {"group_by": {"day": {"date_histogram": {"field": "ts", "calendar_interval": "1d", "time_zone": "Europe/Berlin"}}}, "aggregations": "inherit"}}', NULL, '{"token":"7626435054","dest":{"schema":"public","name":"daily","oid":16607,"columns":{"day":{"sql_type":"timestamptz","meaning":"round 86400000000us calendar Europe/Berlin 0(\"ts\") or none","is_key":true},"doc_count":{"sql_type":"bigint","meaning":"count","is_key":false},"v_count":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_min":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_max":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_avg":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_sum":{"sql_type":"numeric","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_sum_of_squares":{"sql_type":"numeric","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_variance":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_std_deviation":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"f_count":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_min":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_max":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_avg":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_sum":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_sum_of_squares":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_variance":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_std_deviation":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"twice":{"sql_type":"numeric","meaning":"{\"sum\": {\"script\": {\"source\": \"doc[''v''].value * 2\"}}}","is_key":false},"width":{"sql_type":"numeric","meaning":"{\"avg\": {\"field\": \"attrs.w\"}}","is_key":false},"weighted":{"sql_type":"double precision","meaning":"{\"weighted_avg\": {\"value\": {\"field\": \"f\"}, \"weight\": {\"field\": \"v\"}}}","is_key":false},"p_50":{"sql_type":"double precision","meaning":"{\"percentiles\": {\"approximate\": true, \"field\": \"f\", \"percents\": [50.0]}}","is_key":false},"kinds":{"sql_type":"bigint","meaning":"{\"cardinality\": {\"approximate\": true, \"field\": \"v\"}}","is_key":false},"last_v":{"sql_type":"bigint","meaning":"{\"top_metrics\": {\"metrics\": [{\"field\": \"v\"}], \"sort\": [{\"field\": \"ts\", \"order\": \"desc\"}]}}","is_key":false},"large_doc_count":{"sql_type":"bigint","meaning":"{\"aggregations\": {\"top\": {\"max\": {\"field\": \"f\"}}}, \"filter\": {\"range\": {\"v\": {\"gte\": 5}}}}","is_key":false},"large_top":{"sql_type":"double precision","meaning":"{\"aggregations\": {\"top\": {\"max\": {\"field\": \"f\"}}}, \"filter\": {\"range\": {\"v\": {\"gte\": 5}}}}","is_key":false},"size_low":{"sql_type":"bigint","meaning":"{\"range\": {\"field\": \"v\", \"ranges\": [{\"key\": \"low\", \"to\": 5}, {\"from\": 5, \"key\": \"high\"}]}}","is_key":false},"size_high":{"sql_type":"bigint","meaning":"{\"range\": {\"field\": \"v\", \"ranges\": [{\"key\": \"low\", \"to\": 5}, {\"from\": 5, \"key\": \"high\"}]}}","is_key":false},"tags":{"sql_type":"jsonb","meaning":"{\"terms\": {\"field\": \"tags\"}}","is_key":false},"before":{"sql_type":"bigint","meaning":"{\"time_shift\": {\"field\": \"ts\", \"shift\": \"-1h\"}}","is_key":false}},"long_keys":false,"file":16607},"table":{"schema":"public","name":"ev","columns":{"id":{"name":"id","base_type":"int8","declared_type":"bigint","is_array":false,"not_null":true,"collation":null,"exact_equality":true,"number":1,"is_virtual":false},"ts":{"name":"ts","base_type":"timestamptz","declared_type":"timestamp with time zone","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":2,"is_virtual":false},"k":{"name":"k","base_type":"text","declared_type":"text","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":3,"is_virtual":false},"v":{"name":"v","base_type":"int4","declared_type":"integer","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":4,"is_virtual":false},"f":{"name":"f","base_type":"float8","declared_type":"double precision","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":5,"is_virtual":false},"tags":{"name":"tags","base_type":"text","declared_type":"text[]","is_array":true,"not_null":false,"collation":null,"exact_equality":true,"number":6,"is_virtual":false},"attrs":{"name":"attrs","base_type":"jsonb","declared_type":"jsonb","is_array":false,"not_null":false,"collation":null,"exact_equality":true,"number":7,"is_virtual":false}},"primary_key":["id"],"sql_results":{},"former_names":{}},"table_oid":1,"compiled_at":1798911160803260,"meaning":"cfaaa62b815b2d34","tables":{"t3_b60bf8a1b6222993":{"bucket":"timestamptz","id":"bytea","n":"bigint","s_78bd0160e67d8c99":"bigint","s_1f86fc3285a49132":"bigint","s_76ed46d601d52bdf":"bigint","s_d5bbcb6ac3b276da":"numeric","s_812c293a4bce7aff":"numeric","s_f7ab82c63c7f0074":"numeric","s_e94c5328459edec1":"bigint","s_987a6e27221d32c4":"double precision","s_f76d63e709a232e3":"double precision","s_ff3dbacff70dba5d":"double precision","s_55a126d148a659de":"double precision","s_635ff72d309a37d5":"numeric","s_7ab03b0a0de260c8":"numeric","s_78937f4375ae3da7":"bigint","s_263333a2388b7be0":"numeric","s_b4f88238c6d7d902":"bigint","s_de1f4b982f9e33e3":"bigint","s_73c50ab8763f5c82":"numeric","s_f41ba0bfab41f14a":"bigint","s_a38147a4b5eec49e":"double precision","s_80ed73b72ddb9c4d":"double precision","s_250ca9d82129df92":"bigint","s_9282d8da4dfa443b":"numeric","s_95ec5d3d2881f210":"bytea","s_4ebe2eb8156a1309":"double precision","s_24874fd3ce86ca61":"double precision","s_ad4ecd65a0a79e3b":"double precision[]","s_d146578de6b68e15":"bytea","s_f7de28f0cb045053":"bigint","s_5ee88bbba6aa24e7":"jsonb","s_b7a075373b8c66de":"bigint","s_acc18b1335942242":"double precision","s_4ae43e07e5c06d2e":"bigint","s_92840214ef61c74a":"bigint"},"t3_1286f41cf1ff04fa":{"bucket":"timestamptz","id":"bytea","origin":"timestamptz","n":"bigint","s_80bbd782c874b0ae":"bigint"},"t3_4fb7eb487578bc4f":{"bucket":"timestamptz","id":"bytea","inner_id":"bytea","k1":"text","n":"bigint"}},"columns":{"day":{"sql_type":"timestamptz","meaning":"round 86400000000us calendar Europe/Berlin 0(\"ts\") or none","is_key":true},"doc_count":{"sql_type":"bigint","meaning":"count","is_key":false},"v_count":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_min":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_max":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_avg":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_sum":{"sql_type":"numeric","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_sum_of_squares":{"sql_type":"numeric","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_variance":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"v_std_deviation":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"v\"}}","is_key":false},"f_count":{"sql_type":"bigint","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_min":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_max":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_avg":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_sum":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_sum_of_squares":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_variance":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"f_std_deviation":{"sql_type":"double precision","meaning":"{\"extended_stats\": {\"field\": \"f\"}}","is_key":false},"twice":{"sql_type":"numeric","meaning":"{\"sum\": {\"script\": {\"source\": \"doc[''v''].value * 2\"}}}","is_key":false},"width":{"sql_type":"numeric","meaning":"{\"avg\": {\"field\": \"attrs.w\"}}","is_key":false},"weighted":{"sql_type":"double precision","meaning":"{\"weighted_avg\": {\"value\": {\"field\": \"f\"}, \"weight\": {\"field\": \"v\"}}}","is_key":false},"p_50":{"sql_type":"double precision","meaning":"{\"percentiles\": {\"approximate\": true, \"field\": \"f\", \"percents\": [50.0]}}","is_key":false},"kinds":{"sql_type":"bigint","meaning":"{\"cardinality\": {\"approximate\": true, \"field\": \"v\"}}","is_key":false},"last_v":{"sql_type":"bigint","meaning":"{\"top_metrics\": {\"metrics\": [{\"field\": \"v\"}], \"sort\": [{\"field\": \"ts\", \"order\": \"desc\"}]}}","is_key":false},"large_doc_count":{"sql_type":"bigint","meaning":"{\"aggregations\": {\"top\": {\"max\": {\"field\": \"f\"}}}, \"filter\": {\"range\": {\"v\": {\"gte\": 5}}}}","is_key":false},"large_top":{"sql_type":"double precision","meaning":"{\"aggregations\": {\"top\": {\"max\": {\"field\": \"f\"}}}, \"filter\": {\"range\": {\"v\": {\"gte\": 5}}}}","is_key":false},"size_low":{"sql_type":"bigint","meaning":"{\"range\": {\"field\": \"v\", \"ranges\": [{\"key\": \"low\", \"to\": 5}, {\"from\": 5, \"key\": \"high\"}]}}","is_key":false},"size_high":{"sql_type":"bigint","meaning":"{\"range\": {\"field\": \"v\", \"ranges\": [{\"key\": \"low\", \"to\": 5}, {\"from\": 5, \"key\": \"high\"}]}}","is_key":false},"tags":{"sql_type":"jsonb","meaning":"{\"terms\": {\"field\": \"tags\"}}","is_key":false},"before":{"sql_type":"bigint","meaning":"{\"time_shift\": {\"field\": \"ts\", \"shift\": \"-1h\"}}","is_key":false}},"filled_from":{},"filling":[],"is_published":true,"source":{"stamp":"3","shape":"243a0e3c1e294e1c","capture":"","members":{}},"children":{}}', false);

INSERT INTO transformd.progress VALUES (1, 'started', '2027-01-02 17:00:00+00', '2027-01-02 17:32:45.77835+00', '2025-01-01 11:00:00+00', '{"checkpoint":3,"checkpoint_at":1798911165778350,"frontier":1798909200000000,"frontier_moved_at":1798911159683635,"snapshot":"754:754:","log_limit":500000,"beat":0,"pending":{"parts":[]},"extent":null,"forced":{"parts":[]},"unsettled":[],"is_built":true,"sealed_before":1735729200000000,"closed_before":1735729200000000,"checked_before":-210863520000000000,"dropped_before":-210863520000000000,"orphaned_before":-210863520000000000,"sealed_above":-210863520000000000,"built_at":1798911160557257,"verified_at":1798911165778350,"complete_until":1798909200000000,"window_rows":0,"sweep":{"started_at":1798911159683635,"unswept":{"parts":[]},"activity":null,"is_open":false},"brake":{"held":{"parts":[]},"counted_before":18446744073709551616,"losses":[],"oldest_bucket":1735729200000000,"oldest_rows":1},"totals":{"documents_processed":7,"documents_indexed":4,"documents_deleted":0,"pages_processed":6,"search_time_in_ms":901.163,"index_time_in_ms":22.579,"buckets_merged":0,"buckets_rebuilt":2,"documents_swept":0,"documents_too_late":0,"values_malformed":1,"buckets_kept":0},"run_count":3}');
INSERT INTO transformd.progress VALUES (2, 'started', '2027-01-02 17:00:00+00', '2027-01-02 17:32:46.102494+00', NULL, '{"checkpoint":2,"checkpoint_at":1798911160654660,"frontier":1798909200000000,"frontier_moved_at":1798911160628220,"snapshot":"1:1:","log_limit":0,"beat":0,"pending":{"parts":[]},"extent":null,"forced":{"parts":[]},"unsettled":[],"is_built":true,"sealed_before":-210863520000000000,"closed_before":-210863520000000000,"checked_before":-210863520000000000,"dropped_before":-210863520000000000,"orphaned_before":-210863520000000000,"sealed_above":-210863520000000000,"built_at":1798911160655995,"verified_at":1798911166102494,"complete_until":1798909200000000,"window_rows":0,"sweep":{"started_at":1798911166102494,"unswept":{"parts":[]},"activity":{"inserted":4,"changed":3},"is_open":false},"brake":{"held":{"parts":[]},"counted_before":18446744073709551616,"losses":[],"oldest_bucket":-210863520000000000,"oldest_rows":0},"totals":{"documents_processed":4,"documents_indexed":2,"documents_deleted":1,"pages_processed":2,"search_time_in_ms":17.545,"index_time_in_ms":2.659,"buckets_merged":0,"buckets_rebuilt":2,"documents_swept":1,"documents_too_late":0,"values_malformed":0,"buckets_kept":0},"run_count":3}');
INSERT INTO transformd.progress VALUES (3, 'started', '2027-01-02 17:00:00+00', '2027-01-02 17:32:45.77835+00', '2024-12-31 23:00:00+00', '{"checkpoint":2,"checkpoint_at":1798911161560994,"frontier":1798909200000000,"frontier_moved_at":1798911161062345,"snapshot":"1:1:","log_limit":0,"beat":0,"pending":{"parts":[]},"extent":null,"forced":{"parts":[]},"unsettled":[],"is_built":true,"sealed_before":-210863520000000000,"closed_before":-210863520000000000,"checked_before":-210863520000000000,"dropped_before":-210863520000000000,"orphaned_before":-210863520000000000,"sealed_above":1735686000000000,"built_at":1798911161562017,"verified_at":1798911165778350,"complete_until":1798909200000000,"window_rows":0,"sweep":{"started_at":0,"unswept":{"parts":[]},"activity":null,"is_open":false},"brake":{"held":{"parts":[]},"counted_before":18446744073709551616,"losses":[],"oldest_bucket":-210863520000000000,"oldest_rows":0},"totals":{"documents_processed":4,"documents_indexed":1,"documents_deleted":0,"pages_processed":4,"search_time_in_ms":377.784,"index_time_in_ms":7.412,"buckets_merged":0,"buckets_rebuilt":1,"documents_swept":0,"documents_too_late":0,"values_malformed":1,"buckets_kept":0},"run_count":2}');

INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (1, 1, 'checkpoint', 1, '2027-01-02 17:32:39.683635+00', 8.05, NULL, '2027-01-02 17:00:00+00', '{}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (1, 2, 'build', 2, '2027-01-02 17:32:40.55391+00', 674.511, NULL, '2027-01-02 17:00:00+00', '{"documents_processed": 4, "documents_indexed": 4, "pages_processed": 5, "search_time_in_ms": 651.932, "index_time_in_ms": 22.579, "buckets_rebuilt": 2, "values_malformed": 1}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (2, 3, 'checkpoint', 1, '2027-01-02 17:32:40.62822+00', 2.071, NULL, '2027-01-02 17:00:00+00', '{}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (2, 4, 'build', 2, '2027-01-02 17:32:40.65466+00', 6.418, NULL, '2027-01-02 17:32:40.65466+00', '{"documents_processed": 4, "documents_indexed": 2, "pages_processed": 1, "search_time_in_ms": 5.251, "index_time_in_ms": 1.167, "buckets_rebuilt": 1}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (3, 5, 'checkpoint', 1, '2027-01-02 17:32:41.062345+00', 0.808, NULL, '2027-01-02 17:00:00+00', '{}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (3, 6, 'build', 2, '2027-01-02 17:32:41.560994+00', 385.196, NULL, '2027-01-02 17:32:41.560994+00', '{"documents_processed": 4, "documents_indexed": 1, "pages_processed": 4, "search_time_in_ms": 377.784, "index_time_in_ms": 7.412, "buckets_rebuilt": 1, "values_malformed": 1}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (1, 7, 'checkpoint', 3, '2027-01-02 17:32:45.77835+00', 276.365, '2027-01-02 17:00:00+00', '2027-01-02 17:00:00+00', '{"documents_processed": 3, "pages_processed": 1, "search_time_in_ms": 249.231}', NULL);
INSERT INTO transformd.runs OVERRIDING SYSTEM VALUE VALUES (2, 8, 'sweep', 2, '2027-01-02 17:32:46.102494+00', 25.403, NULL, '2027-01-02 17:00:00+00', '{"documents_deleted": 1, "pages_processed": 1, "search_time_in_ms": 12.294, "index_time_in_ms": 1.492, "buckets_rebuilt": 1, "documents_swept": 1}', NULL);

INSERT INTO transformd.t1_686f03a4eefe688c VALUES ('2025-01-01 12:00:00+00', '\x00000002000000190000000161000000190000000130', '2025-01-01 11:00:00+00', 'a', 0, 1, 1, false);
INSERT INTO transformd.t1_686f03a4eefe688c VALUES ('2025-01-01 11:00:00+00', '\x0000000200000019ffffffff000000190000000130', '2025-01-01 10:00:00+00', NULL, 0, 1, 1, false);
INSERT INTO transformd.t1_686f03a4eefe688c VALUES ('2025-01-01 11:00:00+00', '\x00000002000000190000000161000000190000000130', '2025-01-01 10:00:00+00', 'a', 0, 2, 2, false);

INSERT INTO transformd.t1_a474b3c11674a8d9 VALUES ('2025-01-01 11:00:00+00', '\x00000002000000190000000161000000190000000130', 'a', 0, 1, 1, 9, 9, 9, 9, 81, 1, 4, 4, 4, NULL, 4, 16.0000000000000000000000000000000000000000, 1, 18, 0, 0, NULL, 1, 36, NULL, 1, 9, '\x3100000026010c010000000000000000000000000000000000000000000000000000000000000000000000', NULL, 4, '{4.038684719535784}', '\x7300000004dff0d2c0', 1, '[{"f1": true, "f2": "2025-01-01T11:05:00+00:00", "f3": 4, "f4": 9}]', 1, 4, 0, 1, false);
INSERT INTO transformd.t1_a474b3c11674a8d9 VALUES ('2025-01-01 10:00:00+00', '\x00000002000000190000000161000000190000000130', 'a', 0, 2, 2, 1, 6, 7, 7, 37, 2, 1.5, 2.5, 4, NULL, 4, 8.5000000000000000000000000000000000000000, 2, 14, 1, 1, 2, 2, 16.5, NULL, 2, 7, '\x310000004cff0b000000000000000000000000000000000000000000010000000000000000000000000000000c000000000000000000000001000000000000000000000000000000000000000000000000', NULL, 1.5, '{2.0043932376983595}', '\x7300000008da61aaf9ff76086c', 2, '[{"f1": true, "f2": "2025-01-01T10:10:00+00:00", "f3": 2, "f4": 6}]', 1, 2.5, 1, 1, false);
INSERT INTO transformd.t1_a474b3c11674a8d9 VALUES ('2025-01-01 10:00:00+00', '\x0000000200000019ffffffff000000190000000130', NULL, 0, 1, 1, 3, 3, 3, 3, 9, 0, NULL, NULL, NULL, NULL, NULL, NULL, 1, 6, 0, 0, NULL, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, '\x73000000048f0751d8', 1, '[{"f1": true, "f2": "2025-01-01T10:20:00+00:00", "f3": 3, "f4": 3}]', 0, NULL, 1, 0, false);

INSERT INTO transformd.t1_bc8c2042cfd92b1d VALUES ('2025-01-01 11:00:00+00', '\x00000002000000190000000161000000190000000130', '\x00000001000000190000000178', 'a', 0, 'x', 1, false);
INSERT INTO transformd.t1_bc8c2042cfd92b1d VALUES ('2025-01-01 10:00:00+00', '\x00000002000000190000000161000000190000000130', '\x00000001000000190000000178', 'a', 0, 'x', 2, false);
INSERT INTO transformd.t1_bc8c2042cfd92b1d VALUES ('2025-01-01 10:00:00+00', '\x00000002000000190000000161000000190000000130', '\x00000001000000190000000179', 'a', 0, 'y', 1, false);

INSERT INTO transformd.t2_a77fca2ab1bc4dcd VALUES ('-infinity', '\x00000001000000190000000161', 'a', 1, '[{"f1": true, "f2": "2025-01-01T11:05:00+00:00", "f3": 4, "f4": 4, "f5": "2025-01-01T11:05:00+00:00", "f6": 9, "f7": 4, "f8": "{x}", "f9": "{}"}]', false);

INSERT INTO transformd.t3_1286f41cf1ff04fa VALUES ('2024-12-31 23:00:00+00', '\x', '2024-12-31 23:00:00+00', 4, 4, false);

INSERT INTO transformd.t3_4fb7eb487578bc4f VALUES ('2024-12-31 23:00:00+00', '\x', '\x00000001000000190000000178', 'x', 3, false);
INSERT INTO transformd.t3_4fb7eb487578bc4f VALUES ('2024-12-31 23:00:00+00', '\x', '\x00000001000000190000000179', 'y', 1, false);

INSERT INTO transformd.t3_b60bf8a1b6222993 VALUES ('2024-12-31 23:00:00+00', '\x', 4, 4, 1, 9, 19, 19, 127, 3, 1.5, 4, 8, NULL, 8, 24.5000000000000000000000000000000000000000, 4, 38, 1, 1, 2, 3, 52.5, NULL, 3, 16, '\x3100000072ff0b000000000000000000000000000000000000000000010000000000000000000000000000000c000000000000000000000001000000000000000000000000000000000000000000000000010c010000000000000000000000000000000000000000000000000000000000000000000000', NULL, 1.5, '{2.495864414459849}', '\x73000000108f0751d8da61aaf9dff0d2c0ff76086c', 4, '[{"f1": true, "f2": "2025-01-01T11:05:00+00:00", "f3": 4, "f4": 9}]', 2, 4, 2, 2, false);

SELECT pg_catalog.setval('public.ev_id_seq', 4, true);

SELECT pg_catalog.setval('transformd.capture_231aa86a04_beat', 0, true);

SELECT pg_catalog.setval('transformd.capture_231aa86a04_limit', 500000, true);

SELECT pg_catalog.setval('transformd.capture_231aa86a04_number', 3, true);

SELECT pg_catalog.setval('transformd.capture_231aa86a04_watermark', 1798909200000, true);

SELECT pg_catalog.setval('transformd.definitions_number_seq', 3, true);

SELECT pg_catalog.setval('transformd.parent_changes_number_seq', 1, false);

SELECT pg_catalog.setval('transformd.runs_number_seq', 8, true);

ALTER TABLE ONLY public.ev
    ADD CONSTRAINT ev_pkey PRIMARY KEY (id);

ALTER TABLE ONLY transformd.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);

ALTER TABLE ONLY transformd.built
    ADD CONSTRAINT built_int4range_buckets_excl EXCLUDE USING gist (int4range(transform, transform, '[]'::text) WITH &&, buckets WITH &&);

ALTER TABLE ONLY transformd.built
    ADD CONSTRAINT built_pkey PRIMARY KEY (transform, buckets);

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

ALTER TABLE ONLY transformd.t3_1286f41cf1ff04fa
    ADD CONSTRAINT t3_1286f41cf1ff04fa_pkey PRIMARY KEY (bucket, id, origin);

ALTER TABLE ONLY transformd.t3_4fb7eb487578bc4f
    ADD CONSTRAINT t3_4fb7eb487578bc4f_pkey PRIMARY KEY (bucket, id, inner_id);

ALTER TABLE ONLY transformd.t3_b60bf8a1b6222993
    ADD CONSTRAINT t3_b60bf8a1b6222993_pkey PRIMARY KEY (bucket, id);

CREATE INDEX ev_ts_idx ON public.ev USING btree (ts);

CREATE UNIQUE INDEX transformd_231aa86a04_keys ON public.hourly USING btree (hour, k, band) NULLS NOT DISTINCT;

CREATE UNIQUE INDEX transformd_6a685aff86_keys ON public.newest USING btree (k) NULLS NOT DISTINCT;

CREATE UNIQUE INDEX transformd_7626435054_keys ON public.daily USING btree (day) NULLS NOT DISTINCT;

CREATE INDEX t1_686f03a4eefe688c_origin_id_idx ON transformd.t1_686f03a4eefe688c USING btree (origin, id);

CREATE INDEX t3_1286f41cf1ff04fa_origin_id_idx ON transformd.t3_1286f41cf1ff04fa USING btree (origin, id);

CREATE TRIGGER transformd_231aa86a04_delete AFTER DELETE ON public.ev FOR EACH ROW WHEN (((((old.ts >= to_timestamp(((
        CASE
            WHEN has_sequence_privilege(('transformd.capture_231aa86a04_watermark'::regclass)::oid, 'SELECT'::text) THEN pg_sequence_last_value('transformd.capture_231aa86a04_watermark'::regclass)
            ELSE transformd.capture_231aa86a04_watermark()
        END)::double precision / (1000)::double precision))) AND (old.ts < '290000-01-01 00:00:00+00'::timestamp with time zone)) IS NOT TRUE) AND (((old.ts >= to_timestamp((NULLIF(current_setting('transformd.d231aa86a04c'::text, true), ''::text))::double precision)) AND (old.ts < to_timestamp((NULLIF(current_setting('transformd.d231aa86a04t'::text, true), ''::text))::double precision))) IS NOT TRUE) AND transformd.capture_231aa86a04_gate_delete(old.ts))) EXECUTE FUNCTION transformd.capture_231aa86a04_write();

ALTER TABLE public.ev ENABLE ALWAYS TRIGGER transformd_231aa86a04_delete;

CREATE TRIGGER transformd_231aa86a04_insert AFTER INSERT ON public.ev FOR EACH ROW WHEN (((((new.ts >= to_timestamp(((
        CASE
            WHEN has_sequence_privilege(('transformd.capture_231aa86a04_watermark'::regclass)::oid, 'SELECT'::text) THEN pg_sequence_last_value('transformd.capture_231aa86a04_watermark'::regclass)
            ELSE transformd.capture_231aa86a04_watermark()
        END)::double precision / (1000)::double precision))) AND (new.ts < '290000-01-01 00:00:00+00'::timestamp with time zone)) IS NOT TRUE) AND (((new.ts >= to_timestamp((NULLIF(current_setting('transformd.i231aa86a04c'::text, true), ''::text))::double precision)) AND (new.ts < to_timestamp((NULLIF(current_setting('transformd.i231aa86a04t'::text, true), ''::text))::double precision))) IS NOT TRUE) AND transformd.capture_231aa86a04_gate_insert(new.ts))) EXECUTE FUNCTION transformd.capture_231aa86a04_write();

ALTER TABLE public.ev ENABLE ALWAYS TRIGGER transformd_231aa86a04_insert;

CREATE TRIGGER transformd_231aa86a04_update AFTER UPDATE ON public.ev FOR EACH ROW WHEN (((((old.ts >= to_timestamp(((
        CASE
            WHEN has_sequence_privilege(('transformd.capture_231aa86a04_watermark'::regclass)::oid, 'SELECT'::text) THEN pg_sequence_last_value('transformd.capture_231aa86a04_watermark'::regclass)
            ELSE transformd.capture_231aa86a04_watermark()
        END)::double precision / (1000)::double precision))) AND (old.ts < '290000-01-01 00:00:00+00'::timestamp with time zone) AND (new.ts >= to_timestamp(((
        CASE
            WHEN has_sequence_privilege(('transformd.capture_231aa86a04_watermark'::regclass)::oid, 'SELECT'::text) THEN pg_sequence_last_value('transformd.capture_231aa86a04_watermark'::regclass)
            ELSE transformd.capture_231aa86a04_watermark()
        END)::double precision / (1000)::double precision))) AND (new.ts < '290000-01-01 00:00:00+00'::timestamp with time zone)) IS NOT TRUE) AND (((old.ts >= to_timestamp((NULLIF(current_setting('transformd.u231aa86a04c'::text, true), ''::text))::double precision)) AND (old.ts < to_timestamp((NULLIF(current_setting('transformd.u231aa86a04t'::text, true), ''::text))::double precision)) AND (new.ts >= to_timestamp((NULLIF(current_setting('transformd.u231aa86a04c'::text, true), ''::text))::double precision)) AND (new.ts < to_timestamp((NULLIF(current_setting('transformd.u231aa86a04t'::text, true), ''::text))::double precision))) IS NOT TRUE) AND transformd.capture_231aa86a04_gate_update(old.ts, new.ts))) EXECUTE FUNCTION transformd.capture_231aa86a04_write();

ALTER TABLE public.ev ENABLE ALWAYS TRIGGER transformd_231aa86a04_update;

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
