"""The triggers themselves, which run inside the application's own writes.

So they must never fail, and must cost little. Most of the deciding happens in `WHEN`, which calls
no function of ours for a row that is on time, or that a range in the log already covers.

The *gate* keeps its notes on a transaction in local settings, which roll back with a savepoint just
as log entries do: how many rows it has seen, the hours that they span, and whether it has closed.
"""

from dataclasses import dataclass

import sqlalchemy as sa

from transformd import sql
from transformd.compiler.reading import Reading
from transformd.expressions.times import TimeColumn
from transformd.sql import Expr

_EVENTS = {"insert": ("NEW",), "update": ("OLD", "NEW"), "delete": ("OLD",)}


def trigger_prefix(token: str) -> str:
    return f"transformd_{token}_"


def object_name(token: str, part: str) -> str:
    return f"transformd.capture_{token}_{part}"


def last_value(sequence: str) -> str:
    return f"pg_catalog.pg_sequence_last_value('{sequence}'::pg_catalog.regclass)"


@dataclass(frozen=True)
class Triggers:
    token: str
    reading: Reading
    most_images: int

    def statements(self) -> list[str]:
        plan, table = self.reading.plan, self.reading.plan.table.qualified
        statements = [*self._watermark_function(), self._write_function()]
        for event, images in _EVENTS.items():
            # Naming one of the log's parts also keeps it from being dropped without the triggers.
            tests = [
                self._is_late(images)
                if plan.sync
                else sql.raw(f"'{self._name('log')}'::regclass IS NOT NULL")
            ]
            if plan.bucketing:
                statements += self._gate_function(event)
                tests.append(self._passes_gate(event, plan.bucketing.column, images))
            trigger = trigger_prefix(self.token) + event
            statements += [
                f"CREATE TRIGGER {trigger} AFTER {event.upper()} ON {table} FOR EACH ROW "
                f"WHEN ({sql.render(sql.all_of(tests))}) EXECUTE FUNCTION {self._name('write')}()",
                # So that it also fires for replicated rows.
                f"ALTER TABLE {table} ENABLE ALWAYS TRIGGER {trigger}",
            ]
        return statements

    def _name(self, part: str) -> str:
        return object_name(self.token, part)

    def _is_late(self, images: tuple[str, ...]) -> Expr:
        plan = self.reading.plan
        assert plan.sync
        # `WHEN` runs as the writer, and a dump may leave out the grant that lets it read this.
        sequence = self._name("watermark")
        watermark = sql.raw(
            f"to_timestamp(CASE WHEN has_sequence_privilege('{sequence}'::regclass, 'SELECT') "
            f"THEN {last_value(sequence)} ELSE {sequence}() END::float8 / 1000::float8)"
        )
        times = [_in_image(plan.sync, image) for image in images]
        if plan.moves_rows_ahead and plan.bucketing and images == _EVENTS["delete"]:
            times.append(_in_image(plan.bucketing.column, "OLD"))  # a purge of an unread row shows
        return sql.all_of(_is_on_time(time, watermark) for time in times).is_not(True)

    def _watermark_function(self) -> list[str]:
        sequence = self._name("watermark")
        body = f"BEGIN RETURN {last_value(sequence)}; END"  # qualified, so it needs no search path
        return _public_function(sequence, "", "bigint", body, "SECURITY DEFINER")

    def _setting(self, event: str, part: str) -> str:
        """Short, as it is looked up for every late row."""
        return f"'transformd.{event[0]}{self.token}{part[0]}'"

    def _seconds(self, event: str, part: str) -> str:
        return f"nullif(current_setting({self._setting(event, part)}, true), '')::float8"

    def _passes_gate(self, event: str, time: TimeColumn, images: tuple[str, ...]) -> Expr:
        is_plain = time.column.base_type == "timestamptz"
        times = [t.native if is_plain else t.instant for t in (_in_image(time, i) for i in images)]
        start, end = (
            sql.raw(f"to_timestamp({self._seconds(event, p)})") for p in ("closed from", "to")
        )
        is_covered = sql.all_of(sa.and_(instant >= start, instant < end) for instant in times)
        gate = sql.template(
            f"{self._name(f'gate_{event}')}({', '.join('{}' for _ in times)})", *times
        )
        return sa.and_(is_covered.is_not(True), gate)

    def _gate_function(self, event: str) -> list[str]:
        rows, start, end, closed = (
            self._setting(event, p) for p in ("rows", "from", "to", "closed from")
        )
        first, last = ("least($1, $2)", "greatest($1, $2)") if event == "update" else ("$1", "$1")
        # Through `numeric`, as the writer's `extra_float_digits` could round a float's text.
        # The end of the very last hour is out of range for a time, so the end has a cap.
        body = f"""
            DECLARE
                first float8 := floor(date_part('epoch', {first}) / 3600) * 3600;
                last float8 := floor(date_part('epoch', {last}) / 3600) * 3600 + 3600;
                seen text := coalesce(nullif(current_setting({rows}, true), '')::bigint, 0) + 1;
                done text := set_config({rows}, seen, true);
            BEGIN
                IF first < coalesce({self._seconds(event, "from")}, 'Infinity') THEN
                    done := set_config({start}, first::numeric::text, true);
                END IF;
                IF last > coalesce({self._seconds(event, "to")}, '-Infinity') THEN
                    done := set_config({end}, least(last, 9e12)::numeric::text, true);
                END IF;
                IF seen::bigint > {self.most_images} THEN
                    first := coalesce({self._seconds(event, "from")}, 'Infinity');
                    done := set_config({closed}, first::numeric::text, true);
                END IF;
                RETURN true;
            END"""
        arguments = ", ".join("timestamptz" for _ in _EVENTS[event])
        return _public_function(self._name(f"gate_{event}"), arguments, "boolean", body)

    def _write_function(self) -> str:
        def image(record: str) -> str:
            texts = (f"{record}.{sql.quote(c.name)}::text" for c in self.reading.logged_columns)
            return f"ARRAY[{', '.join(texts)}]::text[]"

        # The insert stands outside the EXCEPTION block, where it would spend a transaction id.
        body = f"""
            DECLARE
                notes text := 'transformd.' || lower(left(TG_OP, 1)) || '{self.token}';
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
                        IF TG_OP <> 'INSERT' THEN before := {image("OLD")}; END IF;
                        IF TG_OP <> 'DELETE' THEN after := {image("NEW")}; END IF;
                        IF before = after THEN RETURN NULL; END IF;
                    END IF;
                EXCEPTION WHEN OTHERS THEN
                    before := NULL; after := NULL; span := '[-infinity,infinity)';
                END;
                IF nextval('{self._name("number")}') <= {last_value(self._name("limit"))} THEN
                    INSERT INTO {self._name("log")} (old, new, buckets, rows_kept, member)
                    VALUES (before, after, span, kept, TG_RELID);
                END IF;
                RETURN NULL;
            END"""
        return (
            f"CREATE FUNCTION {self._name('write')}() RETURNS trigger LANGUAGE plpgsql "
            "SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET extra_float_digits = 3 "
            f"SET DateStyle = 'ISO, MDY' SET IntervalStyle = postgres AS {sql.quote_text(body)}"
        )


def _is_on_time(time: TimeColumn, watermark: Expr) -> Expr:
    if time.column.base_type == "timestamp":
        return time.instant >= watermark  # guarded, as a zone could push a time out of range
    return sa.and_(time.at_or_after(watermark), time.is_finite)


def _in_image(time: TimeColumn, image: str) -> TimeColumn:
    return time.reading(sql.raw(f"{image}.{sql.quote(time.column.name)}"))


def _public_function(name: str, takes: str, gives: str, body: str, rights: str = "") -> list[str]:
    return [
        f"CREATE FUNCTION {name}({takes}) RETURNS {gives} LANGUAGE plpgsql {rights} "
        f"AS {sql.quote_text(body)}",
        f"GRANT EXECUTE ON FUNCTION {name} TO PUBLIC",
    ]
