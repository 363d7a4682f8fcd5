"""Random aggregation trees, each with a plain Python calculation of its answer.

An answer is a number, or for a bucket aggregation a list of `(key, count, {child: answer})`.
"""

import json
import math
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address, ip_network
from zoneinfo import ZoneInfo

TABLE = """CREATE TABLE things (
    id int PRIMARY KEY, ts timestamptz, k text, v int, f float8, tags text[], nums int[], ip inet,
    place point, lat float8, lon float8, items jsonb)"""
BERLIN = ZoneInfo("Europe/Berlin")
START = datetime(2024, 3, 28, tzinfo=UTC)
ORIGIN = (4.9, 52.4)


def random_row(rng, row_id):
    pick = rng.choice
    lon, lat = pick([(rng.uniform(3, 7), rng.uniform(51, 54)), (rng.uniform(-180, 180), -30.0)])
    placed = rng.random() < 0.9
    return {
        "id": row_id,
        "ts": pick([None, *[START + timedelta(minutes=rng.randrange(6 * 1440))] * 9]),
        "k": pick(["a", "a", "b", "B", "é", "", "it's", None]),
        "v": pick([None, *range(-3, 12)]),
        "f": pick([None, 2.5, round(rng.uniform(-5, 15), 2)]),
        "tags": pick([None, [], rng.choices("xyzw", k=3), ["x", None]]),
        "nums": pick([None, [], rng.choices(range(10), k=4)]),
        "ip": pick([None, "10.0.0.7", "10.0.1.1", "192.168.0.1", "2001:db8::1", "::1"]),
        "lat": lat if placed else None,
        "lon": lon if placed else None,
        "items": [{"sku": pick("pqr"), "n": pick([None, 1, 2, 7])} for _ in range(pick(range(4)))],
    }


def put(connection, row):
    connection.execute("DELETE FROM things WHERE id = %(id)s", row)
    connection.execute(
        """INSERT INTO things VALUES (%(id)s, %(ts)s, %(k)s, %(v)s, %(f)s, %(tags)s, %(nums)s,
           %(ip)s, point(%(lon)s, %(lat)s), %(lat)s, %(lon)s, %(items)s)""",
        row | {"items": json.dumps(row["items"])},
    )


def values(doc, name):
    found = doc["item"][name[6:]] if name.startswith("items.") else doc[name]
    return [one for one in (found if isinstance(found, list) else [found]) if one is not None]


@dataclass(frozen=True)
class Bucket:
    docs: list
    table: list
    tests: tuple = ()
    """What a row had to pass to get here."""
    own: object = None
    """Gives a document's values that fall in this bucket."""
    in_pivot: bool = False

    def where(self, test, **changes):
        docs = [doc for doc in self.docs if test(doc)]
        return replace(self, docs=docs, tests=(*self.tests, test), **changes)


@dataclass
class Agg:
    kind: str
    options: dict
    compute: object
    """For a metric, from a bucket to a value. Otherwise to a list of keys and buckets."""
    children: dict = field(default_factory=dict)
    is_metric: bool = False

    def written(self):
        inner = {name: child.written() for name, child in self.children.items()}
        return {self.kind: self.options, **({"aggs": inner} if inner else {})}

    def answer(self, bucket):
        if self.is_metric:
            return self.compute(bucket)
        return [
            (key, len(inner.docs), {n: child.answer(inner) for n, child in self.children.items()})
            for key, inner in self.compute(bucket)
        ]


def metric(kind, name):
    def compute(bucket):
        read = (lambda doc: values(doc, name)) if name else bucket.own
        found = [value for doc in bucket.docs for value in read(doc)]
        return {"sum": sum(found), "max": max(found, default=None), "value_count": len(found)}[kind]

    return Agg(kind, {"field": name} if name else {}, compute, is_metric=True)


def grouped(bucket, read, key_of=lambda value: value, keys=()):
    """Each key that some value has, and the bucket of the documents that have it."""
    found = {key_of(value) for doc in bucket.docs for value in read(doc)} | set(keys)
    owns = {key: (lambda doc, key=key: [v for v in read(doc) if key_of(v) == key]) for key in found}
    return [(key, bucket.where(owns[key], own=owns[key])) for key in sorted(found)]


def chosen(bucket, read, tests):
    owns = [(k, lambda doc, test=test: [v for v in read(doc) if test(v)]) for k, test in tests]
    return [(key, bucket.where(own, own=own)) for key, own in owns]


def reader(*names):
    return lambda doc: [value for name in names for value in values(doc, name)]


def terms(rng, name):
    size, least = rng.choice([1, 2, 10]), rng.choice([1, 1, 3])
    order = rng.choice([{"_count": "desc"}, {"_count": "asc"}, {"_term": "desc"}, {"top": "desc"}])
    options = {"field": name, "size": size, "order": order, "min_doc_count": least}
    left_out = rng.choice([[], ["a", "x", "p"] if name in ("k", "tags", "items.sku") else [2]])
    top = metric("max", "v")

    def compute(bucket):
        groups = [g for g in grouped(bucket, reader(name)) if len(g[1].docs) >= least]
        groups = [group for group in groups if group[0] not in left_out]
        if "_term" in order:
            groups.reverse()
        elif "top" in order:
            groups.sort(key=lambda g: math.inf if (v := top.compute(g[1])) is None else -v)
        else:
            groups.sort(key=lambda g: len(g[1].docs), reverse=order["_count"] == "desc")
        return groups[:size]

    return Agg(
        "terms", options | {"exclude": left_out}, compute, {"top": top} if "top" in order else {}
    )


def multi_terms(rng, name):
    def pairs(doc):
        return [(k, other) for k in values(doc, "k") for other in values(doc, name)]

    def compute(bucket):
        groups = sorted(grouped(bucket, pairs), key=lambda group: -len(group[1].docs))
        return [(f"{a}|{b}", inner) for (a, b), inner in groups[:3]]

    return Agg("multi_terms", {"terms": [{"field": "k"}, {"field": name}], "size": 3}, compute)


def rare_terms(rng, name):
    def compute(bucket):
        groups = [group for group in grouped(bucket, reader(name)) if len(group[1].docs) <= 4]
        return sorted(groups, key=lambda group: len(group[1].docs))

    return Agg("rare_terms", {"field": name, "max_doc_count": 4}, compute)


def stretches(rng, edges):
    """Either side by side or overlapping, sorted as the answer is."""
    ends = [None, *sorted(rng.sample(edges, rng.choice([1, 3]))), None]
    pairs = list(zip(ends, ends[rng.choice([1, 2]) :], strict=False))
    ranges = [{"key": f"r{i}", "from": a, "to": b} for i, (a, b) in enumerate(pairs)]
    tests = [
        (f"r{i}", lambda v, a=a, b=b: (a is None or a <= v) and (b is None or v < b))
        for i, (a, b) in enumerate(pairs)
    ]
    return ranges, tests


def number_range(rng, name):
    ranges, tests = stretches(rng, [-1, 0, 2, 2.5, 7, 9.5])
    return Agg("range", {"field": name, "ranges": ranges}, lambda b: chosen(b, reader(name), tests))


def date_range(rng, _):
    ranges, tests = stretches(rng, [START + timedelta(hours=h) for h in (20, 48, 73, 100)])
    ranges = [
        {k: v.isoformat() if isinstance(v, datetime) else v for k, v in r.items()} for r in ranges
    ]
    return Agg(
        "date_range", {"field": "ts", "ranges": ranges}, lambda b: chosen(b, reader("ts"), tests)
    )


def ip_range(rng, _):
    ranges = [
        {"key": "low", "to": "10.0.1.0"},
        {"key": "ten", "mask": "10.0.0.0/8"},
        {"key": "six", "from": "2001::"},
    ]
    tests = [
        ("low", lambda ip: ip in ("::1", "10.0.0.7")),
        ("ten", lambda ip: ip_address(ip) in ip_network("10.0.0.0/8")),
        ("six", lambda ip: ip.startswith("2001")),
    ]
    return Agg(
        "ip_range", {"field": "ip", "ranges": ranges}, lambda b: chosen(b, reader("ip"), tests)
    )


def points(doc):
    return [] if doc["lat"] is None else [(doc["lon"], doc["lat"])]


def point_field(rng):
    return rng.choice(["place", {"lat": "lat", "lon": "lon"}])


def geo_distance(rng, _):
    way = rng.choice(["arc", "plane"])
    ranges, tests = stretches(rng, [40, 90, 150, 12_000])

    def kilometres(point):
        (x1, y1), (x2, y2) = (map(math.radians, p) for p in (point, ORIGIN))
        if way == "plane":
            return 6371.0087714 * math.hypot((x2 - x1) * math.cos((y1 + y2) / 2), y2 - y1)
        cosine = math.sin(y1) * math.sin(y2) + math.cos(y1) * math.cos(y2) * math.cos(x2 - x1)
        return 6371.0087714 * math.acos(cosine)

    options = {"origin": list(ORIGIN), "unit": "km", "distance_type": way, "ranges": ranges}
    return Agg(
        "geo_distance",
        {"field": point_field(rng), **options},
        lambda bucket: chosen(bucket, lambda doc: list(map(kilometres, points(doc))), tests),
    )


def geotile_grid(rng, _):
    zoom = rng.choice([0, 2, 7])

    def tile(point):
        north = math.asinh(math.tan(math.radians(point[1]))) / math.pi
        return int((point[0] + 180) / 360 * 2**zoom), int((1 - north) / 2 * 2**zoom)

    def compute(bucket):
        groups = sorted(grouped(bucket, points, tile), key=lambda g: (len(g[1].docs), g[0]))[::-1]
        return [(f"{zoom}/{x}/{y}", inner) for (x, y), inner in groups[:3]]

    return Agg("geotile_grid", {"field": point_field(rng), "precision": zoom, "size": 3}, compute)


def histogram(rng, name):
    names, offset = rng.choice([[name], [name, "v"]]), rng.choice([0, 1.5])

    def step(value):
        return math.floor((value - offset) / 4)

    def compute(bucket):
        steps = [key for key, _ in grouped(bucket, reader(*names), step)]
        gaps = range(steps[0], steps[-1]) if steps and not bucket.in_pivot else ()
        return [
            (k * 4.0 + offset, inner) for k, inner in grouped(bucket, reader(*names), step, gaps)
        ]

    source = {"fields": names} if names[1:] else {"field": name}
    return Agg("histogram", {**source, "interval": 4, "offset": offset}, compute)


def berlin_day(time):
    return time.astimezone(BERLIN).toordinal()


def midnight(day):
    return datetime.fromordinal(day).replace(tzinfo=BERLIN).astimezone(UTC)


def date_histogram(rng, _):
    def compute(bucket):
        days = [key for key, _ in grouped(bucket, reader("ts"), berlin_day)]
        gaps = range(days[0], days[-1]) if days and not bucket.in_pivot else ()
        return [
            (midnight(d), inner) for d, inner in grouped(bucket, reader("ts"), berlin_day, gaps)
        ]

    options = {"field": "ts", "calendar_interval": "day", "time_zone": "Europe/Berlin"}
    return Agg("date_histogram", options, compute)


def condition(rng, name):
    bound = rng.choice([1, 2, 5])
    return {"range": {name: {"gte": bound}}}, lambda doc: any(v >= bound for v in values(doc, name))


def one_filter(rng, name):
    query, test = condition(rng, name)
    return Agg("filter", query, lambda bucket: [(None, bucket.where(test))])


def filters(rng, name):
    (first, a), (second, b) = condition(rng, name), condition(rng, "f")
    tests = {"a": a, "b": b, "rest": lambda doc: not (a(doc) or b(doc))}
    options = {"filters": {"b": second, "a": first}, "other_bucket_key": "rest"}
    return Agg("filters", options, lambda bucket: [(k, bucket.where(t)) for k, t in tests.items()])


def missing(rng, name):
    return Agg(
        "missing", {"field": name}, lambda b: [(None, b.where(lambda d: not values(d, name)))]
    )


def nested(rng, _):
    def compute(bucket):
        docs = [{**doc, "item": item} for doc in bucket.docs for item in doc["items"]]
        return [(None, replace(bucket, docs=docs))]

    return Agg("nested", {"path": "items"}, compute)


def reverse_nested(rng, _):
    def compute(bucket):
        return [(None, replace(bucket, docs=list({d["id"]: d for d in bucket.docs}.values())))]

    return Agg("reverse_nested", {}, compute)


def everything(rng, _):
    return Agg("global", {}, lambda bucket: [(None, Bucket(bucket.table, bucket.table))])


def time_shift(rng, _):
    hours = rng.choice([-24, -30, 7])

    def compute(bucket):
        def is_seen(row):
            moved = {**row, "ts": row["ts"] and row["ts"] - timedelta(hours=hours)}
            return all(test(moved) for test in bucket.tests)

        return [(None, replace(bucket, docs=list(filter(is_seen, bucket.table))))]

    return Agg("time_shift", {"field": "ts", "shift": f"{hours}h"}, compute)


TEXT_TOO = (terms, multi_terms, rare_terms, missing)
ANYWHERE = (
    *TEXT_TOO,
    number_range,
    date_range,
    ip_range,
    geo_distance,
    geotile_grid,
    histogram,
    date_histogram,
    one_filter,
    filters,
)
MAKERS = (*ANYWHERE, nested, reverse_nested, everything, time_shift)


def tree(rng, route, above=()):
    """An aggregation of each maker in `route`, one inside the other, with metrics in each."""
    maker, *rest = route
    is_inside = nested in above and reverse_nested not in above
    numbers = ["items.n"] if is_inside else ["v", "nums"]
    texts = ["items.sku"] if is_inside else ["k", "tags"]
    agg = maker(rng, rng.choice(numbers + texts * (maker in TEXT_TOO)))
    is_inside = maker is nested or (is_inside and maker is not reverse_nested)
    names = ["items.n"] if is_inside else ["v", "f", "nums"]
    agg.children["m"] = metric(rng.choice(["sum", "max", "value_count"]), rng.choice(names))
    if maker in (number_range, histogram) or (maker is terms and agg.options["field"] in numbers):
        agg.children["own"] = metric("sum", None)
    if rest:
        agg.children["in"] = tree(rng, rest, (*above, maker))
    return agg


def route_to(rng, maker):
    """Makers that lead to this one, and one more."""
    some = [[other] for other in ANYWHERE] + [[]] * 4
    before = rng.choice(some)
    if maker is reverse_nested:
        before = [*rng.choice([[], [one_filter], [terms]]), nested, *rng.choice(some)]
    elif maker is time_shift:
        before = rng.sample([rng.choice([date_histogram, date_range]), rng.choice(ANYWHERE)], 2)
    return [*(before if maker is not everything else ()), maker, *rng.choice(some)]


def flattened(name, agg, answer):
    """An answer as a pivot's columns."""
    if agg.is_metric:
        return {name: answer}
    columns = {}
    is_json = "terms" in agg.kind or "histogram" in agg.kind or agg.kind == "geotile_grid"
    if is_json:
        columns[name] = {}
    for key, count, inner in answer:
        members = {"doc_count": count}
        for child, value in inner.items():
            members |= flattened(child, agg.children[child], value)
        if is_json:
            is_time = isinstance(key, datetime)
            columns[name][f"{key:%Y-%m-%dT%H:%M:%S}.000Z" if is_time else str(key)] = members
        else:
            prefix = name if key is None else f"{name}_{key}"
            columns |= {f"{prefix}_{member}": value for member, value in members.items()}
    return columns
