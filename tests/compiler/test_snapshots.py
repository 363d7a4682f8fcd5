"""The SQL that the example configs and some searches compile to, so that a change to it shows.

To accept one, run this file with TRANSFORMD_SNAPSHOTS=write, and say why in the commit.
"""

import os
import re
import textwrap
from dataclasses import replace
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tests.support.configs import load
from tests.support.rollups import instant
from transformd import sql
from transformd.compiler import logged, writing
from transformd.compiler.chain import compile_child
from transformd.compiler.logged import Log
from transformd.compiler.plan import compile_plan
from transformd.compiler.publishing import Publishing
from transformd.compiler.reached import Reached
from transformd.compiler.reading import Form, Read, Reading
from transformd.compiler.rollup import Rollup
from transformd.compiler.sql_options import sql_expressions
from transformd.compiler.statement import Statement
from transformd.compiler.storage import cell_tables
from transformd.expressions.fields import Fields
from transformd.search.answering import compile_search
from transformd.search.derived import derived_search
from transformd.search.request import parsed
from transformd.search.scans import Scans
from transformd.search.stored import Stored
from transformd.store import catalog, user_sql
from transformd.store.lookups import with_lookups

SNAPSHOTS = Path(__file__).with_name("snapshots")
CONFIGS = Path(__file__).parents[2] / "configs"
SEARCHES = YAML(typ="safe", pure=True).load(SNAPSHOTS / "searches.yaml")
NOW = instant("2025-03-01")


@pytest.fixture(scope="module")
def describe(new_db):
    """Gives a table that some example declares in its comment, with the types of `sql` options."""
    with new_db() as db:
        for path in CONFIGS.glob("*.yaml"):
            for create in re.findall(r"CREATE TABLE [^;]+", path.read_text()):
                db.run(create.replace("#", "").replace("TABLE", "TABLE IF NOT EXISTS", 1))

        def described(name, written, lookups=None):
            with db.databases.default.transaction() as session:
                table = with_lookups(
                    session, catalog.describe(session, name), lookups or {}, None
                ).table
                return user_sql.with_sql_results(session, table, sql_expressions(written))

        yield described


def log_of(fields):
    return Log("0", "reader", {name: slot for slot, name in enumerate(sorted(fields.used), 1)})


def compiled(path, describe):
    """Each transform of a file, as its reading and its rollup."""
    rollups = {}
    for config in (file.config for file in load([path])):
        if parent := rollups.get(config.source.transform):
            reading, raw_fields = compile_child(config, parent), parent.raw_fields
        else:
            plan = compile_plan(
                config, describe(config.source.table, config.written(), config.source.lookups), NOW
            )
            reading, raw_fields = Reading(plan, True, log_of(plan.fields)), plan.fields
        tables = cell_tables(reading.plan, "transformd", config.id)
        rollups[config.id] = Rollup(reading.plan, tables, raw_fields)
        yield reading, rollups[config.id]


def statements_of(reading, rollup):
    plan, config = rollup.plan, rollup.plan.config
    whole = Form.SEEK if plan.bucketing else Form.TIMELESS
    changes = (
        Form.RECORDS if config.source.transform else Form.LOG if config.uses_triggers else whole
    )
    if plan.table.lookups:
        images = {f.table.alias: logged.images(log_of(f), f) for f in plan.fields.each}
        reading, changes = replace(reading, reached=Reached(plan.fields, images)), Form.REACHED
    for level, table in rollup.tables.items():
        signatures = [f"{key.name}: {key.signature}" for key in level.keys]
        signatures += [f"{name}: {slot.state.signature}" for name, slot in level.slots.items()]
        yield "\n--   ".join([f"{table.name}: create", *signatures]), "; ".join(table.create())
        yield f"{table.name}: read listed cells", reading.deltas(table, Read(whole, listed=True))
        parts = reading.deltas(table, Read(changes)).cte("_arriving")
        yield f"{table.name}: merge", writing.write(table, writing.merged(table, parts), parts)
    publishing = Publishing(plan, rollup.tables, "public", config.id)
    yield f"{config.id}: publish", publishing.publish_cells()


def check(name, statements):
    text = "".join(f"-- {title}\n{in_lines(statement)}\n\n" for title, statement in statements)
    path = SNAPSHOTS / f"{name}.sql"
    if os.environ.get("TRANSFORMD_SNAPSHOTS") == "write":
        path.write_text(text)
    assert text == path.read_text()


def in_lines(statement):
    """A line for each clause, so that a change moves few others."""
    text = (statement if isinstance(statement, Statement) else Statement.of(statement)).marked_text
    text = " ".join(re.sub("\0(\\w+)\0", r":\1", text).split())
    # Such as a time zone's table of offsets.
    text = re.sub(r"'\{[^']{80,}\}'", lambda long: f"'{{... {sql.digest(long[0])}}}'", text)
    clauses = re.split(r" (?=\(?SELECT |FROM |WHERE |GROUP BY |UNION |ON CONFLICT |ALTER )", text)
    style = {"subsequent_indent": "    ", "break_long_words": False, "break_on_hyphens": False}
    return "\n".join(textwrap.fill(clause, 120, **style) for clause in clauses)


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.yaml")), ids=lambda path: path.stem)
def test_an_example_config(path, describe):
    check(path.stem, (s for both in compiled(path, describe) for s in statements_of(*both)))


def steps_of(title, search):
    yield from ((f"{title}: fetch", trip.fetch) for trip in search.query.trips)
    yield title, search.query.statement


def test_searches_of_a_table(describe):
    statements = []
    for title, body in SEARCHES["table"].items():
        fields = Fields(describe("requests", body), now=NOW)
        with parsed(body, None) as request:
            search = compile_search(request, request.lower(fields), Scans(fields))
        statements += steps_of(title, search)
    check("searches_of_a_table", statements)


def test_searches_of_a_rollup(describe):
    statements, (_, rollup) = [], next(compiled(CONFIGS / "api_latency.yaml", describe))
    for title, body in SEARCHES["rollup"].items():
        with parsed(body, None) as request:
            derived = derived_search(rollup, request, body, NOW, trusted=True)
            search = compile_search(derived.request, derived.root, Stored(derived.derivations))
        statements += steps_of(title, search)
    check("searches_of_a_rollup", statements)
