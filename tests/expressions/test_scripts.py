"""Scripts on PostgreSQL, against Python's own arithmetic."""

import itertools
import math
import operator
from decimal import Decimal

import pytest

from tests.support.rows import Rows
from transformd import sql
from transformd.errors import Invalid
from transformd.expressions.scripts import Script
from transformd.expressions.types import Type
from transformd.options import validate

DOUBLES = [0.0, 0.1, -2.5, 3.0, 5.5, 1e18, 1e-200, -1e200, 1.7e308, 5e-324]
LONGS = [0, 1, -1, 7, -7, 2, 2**31, 2**40, 2**63 - 1, -(2**63)]
HOSTILE = "'); DROP TABLE one; -- {0} %s %(x)s $1 \\ :a"


@pytest.fixture(scope="module")
def database(new_db):
    with new_db() as db:
        yield db


@pytest.fixture(scope="module")
def pairs(database):
    database.run("CREATE TABLE pairs (id serial, x float8, y float8, i bigint, j bigint)")
    both = zip(*(itertools.product(v, repeat=2) for v in (DOUBLES, LONGS)), strict=True)
    database.connection.cursor().executemany(
        "INSERT INTO pairs (x, y, i, j) VALUES (%s, %s, %s, %s)", [(*d, *n) for d, n in both]
    )
    return Rows(database, "pairs")


@pytest.fixture(scope="module")
def one(database):
    database.run("""
        CREATE TABLE one AS SELECT 1 AS id, 7 AS qty, 0.10 AS price, 'Ab c' AS name, NULL::int AS gone,
            'NaN'::float8 AS nan, timestamptz '2024-03-03 23:30:05Z' AS ts, '{b,a,b}'::text[] AS tags,
            '{"n": 3, "s": "x", "b": true, "t": "2024-03-03T10:00+02:00"}'::jsonb AS attrs,
            'NaN'::numeric AS odd, inet '10.0.0.1' AS ip
    """)
    return Rows(database, "one")


def finite(function, *arguments):
    try:
        result = function(*arguments)
    except (ArithmeticError, ValueError):
        return None
    return result if math.isfinite(result) else None


def quotient(i, j):
    return abs(i) // abs(j) * (1 if (i < 0) == (j < 0) else -1)


@pytest.mark.parametrize(
    ("script", "function"),
    [
        ("X + Y", operator.add),
        ("X - Y", operator.sub),
        ("X * Y", operator.mul),
        ("X / Y", operator.truediv),
        ("X % Y", math.fmod),
        ("Math.pow(X, Y)", math.pow),
        ("Math.max(X, Y)", max),
        ("Math.atan2(X, Y)", math.atan2),
        ("X * 1e300", lambda x, _: x * 1e300),
        ("Math.exp(X)", lambda x, _: math.exp(x)),
        ("Math.log(X)", lambda x, _: math.log(x)),
        ("Math.sqrt(X)", lambda x, _: math.sqrt(x)),
        ("Math.asin(X)", lambda x, _: math.asin(x)),
        ("Math.round(X)", lambda x, _: math.floor(x + 0.5) if abs(x) < 2**63 else math.inf),
        ("(long) X", lambda x, _: int(x) if abs(x) < 2**63 else math.inf),
    ],
)
def test_doubles_are_exact_or_missing(pairs, script, function):
    source = script.replace("X", "doc['x'].value").replace("Y", "doc['y'].value")
    expected = [finite(function, x, y) for x, y in itertools.product(DOUBLES, repeat=2)]
    assert pairs.values(script=source) == expected


@pytest.mark.parametrize(
    ("sign", "function"),
    [
        ("+", operator.add),
        ("-", operator.sub),
        ("*", operator.mul),
        ("/", quotient),
        ("%", lambda i, j: i - j * quotient(i, j)),
    ],
)
def test_integers_are_exact_or_missing(pairs, sign, function):
    results = [finite(function, i, j) for i, j in itertools.product(LONGS, repeat=2)]
    expected = [n if n is not None and -(2**63) <= n < 2**63 else None for n in results]
    assert pairs.values(script=f"doc['i'].value {sign} doc['j'].value") == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("return 1 + 2 * 3 - -4 % 3; // a comment", 8),
        ("1 / 0", None),
        ("Math.log(-1) + Math.sqrt(-1) + 1e308 * 10 + 1.0 % 0 + Math.pow(0, -1)", None),
        ("Math.abs(doc['qty'].value) / 2", 3.5),
        ("Math.floorMod(-7, 3)", 2),
        ("doc['price'].value * (1 + params.vat)", Decimal("0.121")),
        ("doc['price'].value * params.rates[doc['tags'].value]", Decimal("0.11")),
        ("params.list.contains(doc.qty.value) && params['list'][0] == 7", True),
        ("doc['gone'].value > 1 || doc['gone'].value != 1 || doc['nan'].value > 1", False),
        ("!(doc['gone'].value > 1) && doc['gone'].empty && doc['gone'].value == null", True),
        ("doc['gone'].value ?: 4", 4),
        ("Math.max(doc['gone'].value, 1)", None),
        (
            "'' + 1.0 + ' ' + 1e7 + ' ' + -1.25e-4 + ' ' + 0.5 + true + 2",
            "1.0 1.0E7 -1.25E-4 0.5true2",
        ),
        ("doc['tags'].value + doc['tags'].size() + doc['tags'].contains('b')", "a2true"),
        ("doc['name'].value.substring(1).toUpperCase().replace(' ', '_')", "B_C"),
        ("doc['name'].value.substring(2, 9)", None),
        ("doc['name'].value.indexOf('c') + 'aXaX'.lastIndexOf('a')", 5),
        ("doc['name'].value.endsWith(' c') && doc['name'].value.equalsIgnoreCase('AB C')", True),
        ("Integer.parseInt('12') + Double.parseDouble(' 1.5e1 ')", 27.0),
        ("Integer.parseInt('x') ?: Integer.parseInt(doc['name'].value)", None),
        ("doc['attrs.b'].value && doc['attrs.s'].value == 'x' ? doc['attrs.n'].value * 2 : 0", 6),
        ("doc['attrs.s'].value + doc['attrs.n'].value", "x3"),
        ("doc['attrs.s'].value * 2", None),
        ("doc['ip'].value", "10.0.0.1"),
        ("doc['ts'].value.dayOfWeekEnum + doc['ts'].value.getDayOfWeek().value", "SUNDAY7"),
        ("doc['ts'].value.year * 100 + doc['ts'].value.getSecond()", 202405),
        ("doc['ts'].value.withZoneSameInstant(ZoneId.of('+02:00')).hour", 1),
        ("doc['ts'].value.toInstant().toEpochMilli()", 1709508605000),
        ("(true ? TS.withZoneSameInstant(ZoneId.of('+02:00')) : null).hour", 1),
        ("'' + TS.withZoneSameInstant(ZoneId.of('-03:30'))", "2024-03-03T20:00:05.000-03:30"),
        (
            "TS.withZoneSameInstant(ZoneId.of('Asia/Tokyo')).toString()",
            "2024-03-04T08:30:05.000+09:00[Asia/Tokyo]",
        ),
        (
            "'' + TS.withZoneSameInstant(ZoneId.of('+02:00')).toInstant()",
            "2024-03-03T23:30:05.000Z",
        ),
        ("doc['attrs.t'].value.hour + (doc['attrs.s'].value.hour ?: 100)", 108),
        ("TS.isAfter(doc['attrs.t'].value)", True),
        ("doc['odd'].value != 1 && !(doc['odd'].value == doc['odd'].value)", True),
        (
            "params.by.containsKey(doc.qty.value) ? params.by[doc.qty.value] * doc.price.value : 0",
            Decimal("0.11"),
        ),
        ('params.text + "\'{1}\\\\"', HOSTILE + "'{1}\\"),
    ],
)
def test_expressions(one, source, expected):
    params = {"vat": 0.21, "text": HOSTILE, "rates": {"a": 1.1, "b": 2}, "list": [7, 8]}
    params["by"] = {"7": 1.1, "8": None}
    source = source.replace("TS", "doc['ts'].value")
    assert one.values(script={"source": source, "params": params}) == [expected]


def test_text_that_would_grow_without_limit_is_missing(one):
    assert one.values(script="doc['name'].value" + f".replace('c', '{'c' * 100}')" * 6) == [None]


def test_the_longest_chain_runs(one):
    assert one.values(script=" + ".join(["doc['qty'].value"] * 250)) == [1750]


def test_value_scripts(one):
    assert one.values(field="qty", script="_value / params.n", params={"n": 2}) == [3.5]
    assert one.values(field="tags", script="'#' + _value") == [["#b", "#a", "#b"]]
    assert one.values(field="gone", script="5", missing=10) == [10]
    (later,) = one.values("times", field="ts", script="_value + 3600000")
    assert later.isoformat() == "2024-03-04T00:30:05+00:00"


def test_variables_are_doubles_but_numeric_stays_exact(one):
    variables = {"n": (sql.ref("qty"), Type.INTEGER), "p": (sql.ref("price"), Type.NUMERIC)}
    assert one.select(validate(Script, "params.n / 2").over(variables).one) == [3.5]
    assert one.select(validate(Script, "params.p * params.n").over(variables).one) == [
        Decimal("0.7")
    ]


def test_signatures_follow_meaning(one):
    def signature(source, **params):
        return validate(Script, {"source": source, "params": params}).values(one.fields).signature

    same = signature("doc['qty'].value * 2")
    assert signature('return (doc["QTY"].value)*params.k;', k=2, unused=1) == same
    assert signature("doc['qty'].value * params.k", k=2.0) != same
    assert signature("doc['id'].value * 2") != same


def test_deep_scripts_grow_linearly(one):
    source = "doc['qty'].value * 1.0"
    for _ in range(120):
        source = f"Math.max({source} * doc['id'].value, 1)"
    assert len(sql.render(validate(Script, source).values(one.fields).one)) < 300_000
    assert one.values(script=source) == [7.0]
    assert one.values(script="(" * 20_000 + "1" + ")" * 20_000) == [1]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("1 +", "character 4 .* ends too soon"),
        ("int x = 1", "character 5 .* one expression"),
        ("1 +\n 'a' * 2", "line 2, column 6 .* expected a number, but found text"),
        ("doc['qyt'].value", 'did you mean "qty"'),
        ("doc['qty']", r"add \.value"),
        ("Math.sqr(2)", 'did you mean "sqrt"'),
        ("Math.pow(2)", "takes 2 arguments"),
        ("params.rate", "unknown parameter"),
        ("_value", 'add "field"'),
        ("true ? 1 : 'a'", "one type"),
        ("doc.ts.value ?: doc.ts.value.atZone(ZoneId.of('+01:00'))", "different zones"),
        ("'\0'", "NUL"),
        pytest.param("!" * 5000 + "true", "256 deep", id="deep"),
        pytest.param(" " * 65_536 + "1", "64 KiB", id="long"),
    ],
)
def test_mistakes_are_located(one, source, message):
    with pytest.raises(Invalid, match=message) as raised:
        one.values(script=source)
    assert raised.value.location[0] == "script"
