import psycopg
import pytest

from tests.support import rollups, shop
from transformd.errors import Invalid
from transformd.search import search_transform

MORE = """
    CREATE TABLE tags (product_id int, tag text, code text, at date);
    CREATE UNIQUE INDEX ON tags (product_id) WHERE tag = 'main';
    CREATE UNIQUE INDEX ON tags (product_id, tag);
    CREATE VIEW shown AS SELECT * FROM products;
    CREATE TABLE base (id int PRIMARY KEY); CREATE TABLE heir () INHERITS (base);
    ALTER TABLE lines ADD attrs jsonb, ADD ids int[], ADD ratio float8, ADD sold date,
        ADD a int REFERENCES products, ADD b int REFERENCES products
"""


@pytest.fixture(scope="module")
def tables(new_db):
    with new_db() as db:
        db.run(shop.TABLES)
        db.run(MORE)
        yield db


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        (
            "tags",
            {"on": {"product_id": "product_id"}},
            r'CREATE UNIQUE INDEX.*\("product_id"\).*the source',
        ),
        (
            "tags",
            {"on": {"product_id": "product_id"}, "as_of": {"field": "sold", "from": "at"}},
            r'\("product_id", "at"\)',
        ),
        (
            "tags",
            {"on": {"product_id": "product_id"}, "constants": {"code": "x"}},
            r'no unique index on \("product_id", "code"\)',
        ),
        ("products", {"on": {}, "constants": {"id": "one"}}, "constants.id.*invalid input"),
        ("tags", {"on": {}, "constants": {"at": "today"}}, "constants.at.*depend on 'today'"),
        ("shown", {"on": {"product_id": "id"}}, "no unique index"),
        ("base", {"on": {"product_id": "id"}}, "inherit"),
        ("tags", {}, "no foreign keys"),
        ("products", {}, r"on: \{a: id\} or on: \{b: id\}"),
        ("products", {"on": {"ids": "id"}}, "is an array"),
        ("products", {"on": {"ratio": "id"}}, "one type"),
        ("products", {"on": {"attrs.id": "id"}}, "path inside"),
        (
            "products",
            {"on": {"product_id": "idd"}},
            'lookups.products.on.product_id.*did you mean "id"',
        ),
        ("prodcts", {}, 'did you mean "products"'),
        ("lines", {"on": {"id": "id"}}, "another name"),
        ("attrs", {"table": "products"}, "mistaken"),
        ("_seek", {"table": "products"}, "can't name a lookup"),
    ],
)
def test_it_is_refused_before_anything_is_created(tables, name, options, message):
    with pytest.raises(Invalid, match=message):
        tables.run_once(shop.daily("triggers", source={"lookups": {name: options}}))
    assert tables.value("SELECT count(*) FROM pg_trigger WHERE NOT tgisinternal") == 0
    assert tables.value("SELECT to_regclass('rollup')") is None


def test_a_field_is_looked_for_in_its_own_table(tables):
    pivot = {"group_by": {"category": {"terms": {"field": "product.categry"}}}}
    with pytest.raises(
        Invalid, match='"products" has no column "categry"; did you mean "category"'
    ):
        tables.run_once(shop.daily("triggers", pivot=pivot))


def test_nothing_counts_twice_once_the_unique_index_has_gone(db, capture):
    db.run(shop.TABLES)
    sync, dest = {"time": {"field": "orders.created_at"}}, {"live_view": "current"}
    transform = db.transform(shop.daily(capture, sync=sync, dest=dest))
    transform.catch_up()
    db.run("""
        ALTER TABLE products DROP CONSTRAINT products_pkey; INSERT INTO products VALUES (1, 'tea');
        INSERT INTO orders VALUES (3, '2025-01-03Z', 'paid'); INSERT INTO lines VALUES (9, 3, 1, 8)
    """)
    answer = search_transform(db.databases, "rollup", {})
    assert (answer["hits"]["total"]["value"], answer["rollup"]["current"]) == (3, False)
    with pytest.raises(psycopg.DatabaseError, match="could find two rows"):
        db.run("TABLE current")
    with pytest.raises(Invalid, match="no unique index"):
        transform.catch_up(sweep=True)
    assert (rollups.health(db), shop.revenue(db)) == ("red", shop.FIRST)
