"""`plan --offline` finds what it can, and never refuses a config that some database would take."""

import pytest

from tests.support import conformance
from tests.support.commands import ROOT, invoke
from tests.support.daemon import write_configs
from tests.support.database import config_of
from tests.support.events import hourly
from transformd.engine.commands import offline


def plan(*arguments):
    return invoke("plan", "--offline", *arguments, "-d", "not a URL")


def metric(**options):
    return {"pivot": {"aggregations": {"m": options}}}


def test_the_examples_pass():
    assert len(plan(ROOT / "configs", "--json").ok().json()["transforms"]) >= 7


def test_the_recorded_pivots_pass():
    for case in conformance.cases("pivot"):
        source = {"table": case["table"], "retention": "forever", "query": case.get("query")}
        offline.check(config_of({"source": source, "pivot": case["pivot"]}))


@pytest.mark.parametrize(
    "changes",
    [
        metric(max={"script": "doc['at'].value.getHour() + doc['due'].value.getHour()"}),
        metric(sum={"script": "doc['name'].value.length()"}),
        metric(geo_centroid={"field": {"lat": "y", "lon": "x"}}),
        metric(max={"sql": "a || b"}),
        {
            "pivot": None,
            "latest": {"unique_key": "k", "sort": "v"},
            "retention_policy": {"time": {"field": "seen", "max_age": "1d"}},
        },
        {"source": {"url": "${UNSET}", "query": {"range": {"at": {"gte": "2025-01-01||+1d"}}}}},
        {"sync": {"time": {"field": "a.b", "format": "epoch_millis"}}},
        metric(max={"field": "seen"})
        | {"retention_policy": {"time": {"field": "m", "max_age": "1d"}}},
    ],
)
def test_what_depends_on_the_columns_passes(changes):
    offline.check(config_of(hourly("poll", **changes)))


@pytest.mark.parametrize(
    ("changes", "cure"),
    [
        (metric(summ={"field": "v"}), 'did you mean "sum"'),
        ({"source": {"retention": None}}, 'add "retention: 90d"'),
        ({"source": {"retention": "1m"}}, "keep the rows longer"),
        ({"source": {"start": "soon"}}, "source.start"),
        ({"dest": {"table": "x" * 64}}, "63 bytes"),
        ({"pivot": {"aggregations": {"k": {"sum": {"field": "v"}}}}}, "rename one"),
        (metric(bucket_script={"buckets_path": {"t": "totl"}, "script": "params.t"}), '"total"'),
        ({"retention_policy": {"time": {"field": "huor", "max_age": "1d"}}}, 'did you mean "hour"'),
    ],
)
def test_mistakes_are_found_with_their_line(tmp_path, changes, cure):
    write_configs(tmp_path, {"bad": hourly("poll", **changes), "good": hourly("poll")})
    found = plan(tmp_path)
    assert (found.status, found.out[:12]) == (2, "good: passes")
    assert found.err.startswith(f"{tmp_path}/bad.yaml:")
    assert cure in found.err
