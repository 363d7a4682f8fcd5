import json
import re
import subprocess

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.commands import ROOT, invoke
from tests.support.daemon import eventually, needs
from tests.support.events import add, totals
from transformd.api import server
from transformd.errors import Invalid, TransformdError


def get(served, path):
    return served.http.get(path).raise_for_status().json()


def test_stats_are_what_the_command_prints(served):
    def steady(document):
        (one,) = document["transforms"]
        del one["stats"]["trigger_count"]  # only a daemon can count idle polls
        return one

    def agree():
        printed = json.loads(invoke("-d", served.db.url, "status", "by_key", "--json").out)
        return steady(printed) == steady(get(served, "/_transform/by_key/_stats"))

    eventually(agree)
    for path in ("/_transform/_stats", "/_transform/_all/_stats"):
        listed = get(served, path)
        assert [one["id"] for one in listed["transforms"]] == ["by_key", "failing", "rollup"]
        assert listed["count"] == 3
    assert "lag_doubt" not in served.stats()


@pytest.mark.parametrize("route", ["/_transform/{}", "/_transform/{}/_stats"])
def test_ids_may_be_lists_and_patterns_in_pages(served, route):
    def listed(ids, query=""):
        found = get(served, route.format(ids) + query)
        return found["count"], [one["id"] for one in found["transforms"]]

    assert listed("rollup,by_*,*key") == (2, ["by_key", "rollup"])
    assert listed("x*") == (0, [])
    assert listed("_all", "?from=1&size=1") == (3, ["failing"])
    assert served.http.get(route.format("rollup,gone")).status_code == 404


def test_a_reset_that_is_refused_changes_nothing(served):
    pending = "SELECT complete_until FROM transformd.status WHERE id = 'rollup'"
    served.catch_up()
    served.post("_stop", "r*,by_key", wait_for_completion=True)
    assert served.stats()["state"] == served.stats("by_key")["state"] == "stopped"
    before = served.db.value(pending)
    assert served.http.post("/_transform/rollup/_reset?wait=true&force=true").status_code == 409
    assert served.db.value(pending) == before
    served.post("_start", "_all")
    assert served.stats()["state"] == "started"


def test_runs_come_newest_first(served):
    before = served.catch_up("by_key")["checkpoint"]
    add(served.db, ("09:00", "late", 5))
    served.catch_up("by_key")
    runs = get(served, "/_transform/by_key/_runs")["runs"]
    # The daemon's own polls may add a checkpoint that only moves the frontier.
    written = [r for r in runs if r["checkpoint"] > before and r["documents_indexed"]]
    assert [(r["kind"], r["documents_indexed"], r["error"]) for r in written] == [
        ("checkpoint", 1, None)
    ]
    numbers = [run["checkpoint"] for run in runs]
    assert numbers == sorted(numbers, reverse=True)
    (newest,) = get(served, "/_transform/by_key/_runs?size=1")["runs"]
    assert newest["checkpoint"] >= numbers[0] > numbers[-1]


def test_stats_have_all_that_elasticsearch_promises(served):
    def agree():
        stats = served.stats("by_key")["stats"]
        runs = get(served, "/_transform/by_key/_runs?size=1000")["runs"]
        average, *later = [r["duration_in_ms"] for r in runs[::-1] if r["kind"] == "checkpoint"]
        for duration in later:
            average += (duration - average) * 2 / 11
        assert stats["exponential_avg_checkpoint_duration_ms"] == pytest.approx(average, abs=0.1)
        assert stats["processing_total"] == len(runs) > stats["index_total"] > 0
        assert 0 < stats["processing_time_in_ms"] < sum(run["duration_in_ms"] for run in runs)
        return stats["search_failures"] == stats["index_failures"] == 0

    eventually(agree, 5)
    eventually(lambda: served.stats("failing")["health"]["issues"][0]["count"] >= 3)
    failing = served.stats("failing")["stats"]
    assert (failing["search_failures"] >= 3, failing["index_failures"]) == (True, 0)


def test_configs_and_preview(served):
    assert get(served, "/_transform")["count"] == 3
    (config,) = get(served, "/_transform/rollup")["transforms"]
    assert config["source"]["url"].startswith("postgresql://app@127.0.0.1")
    (row,) = get(served, "/_transform/rollup/_preview?size=1")["preview"]
    assert (row["k"], row["total"]) == ("a", 4)


def test_chart_series(served):
    counts = get(served, "/_transform/rollup/_chart")
    assert (counts["columns"], counts["over_time"]) == (["doc_count", "total"], True)
    assert counts["series"][0]["points"][-1] == [1735736400000, 1]
    sums = {
        one["name"]: one["points"]
        for one in get(served, "/_transform/rollup/_chart?column=total")["series"]
    }
    assert sums["a"] == [[1735732800000, 3], [1735736400000, 4]]
    assert get(served, "/_transform/by_key/_chart?column=total")["series"][0] == {
        "name": "a",
        "points": [[None, 7]],
    }


def test_reset_builds_again(served):
    served.catch_up()
    right = totals(served.db)
    for wait in (True, False):
        served.db.run("UPDATE rollup SET total = 0")
        served.post("_reset", wait=wait)
        eventually(lambda: totals(served.db) == right, 0 if wait else 30)


@pytest.mark.parametrize(
    ("method", "path", "status", "words"),
    [
        ("GET", "/nowhere", 404, "/openapi.json"),
        ("GET", "/docs", 404, "/openapi.json"),
        ("DELETE", "/_transform/rollup", 405, "another method"),
        ("GET", "/_transform/rolup/_stats", 404, 'did you mean "rollup"'),
        ("GET", "/_transform/rolup/_runs", 404, 'did you mean "rollup"'),
        ("GET", "/_transform/rolup/_preview", 404, 'did you mean "rollup"'),
        ("POST", "/_transform/rolup/_reset", 404, 'did you mean "rollup"'),
        ("POST", "/_transform/%00%ff/_stop", 404, "no transform"),
        ("GET", "/_transform/rollup/_runs?size=0", 400, "size: should be"),
        ("POST", "/_transform/rollup/_schedule_now?wait=maybe", 400, "wait: should be"),
        ("POST", "/_transform/rollup/_schedule_now?wiat=true", 400, 'did you mean "wait"'),
        ("POST", "/_transform/rollup/_start?from=2025-01-01", 400, '"source.start"'),
        ("POST", "/_transform/rollup/_stop?froce=true", 400, 'did you mean "force"'),
        ("POST", "/rollup/_search?size=x", 400, "size: "),
        ("GET", "/_transform/rollup/_chart?column=totl", 400, 'did you mean "total"'),
        ("POST", "/_transform/failing/_schedule_now?wait=true", 500, "mend the source's rows"),
    ],
)
def test_every_failure_has_the_same_shape(served, method, path, status, words):
    response = served.http.request(method, path)
    assert response.status_code == response.json()["status"] == status
    assert response.json()["error"]["type"].endswith("exception")
    assert words in response.json()["error"]["reason"]


def test_openapi_says_which_token_each_route_needs(served):
    paths = get(served, "/openapi.json")["paths"]
    assert paths["/_transform/{id}/_stop"]["post"]["security"] == [{"api_token": []}]
    assert paths["/metrics"]["get"]["security"] == [{"read_token": []}]
    assert "security" not in paths["/healthz"]["get"]
    assert "422" not in paths["/_transform/{id}/_runs"]["get"]["responses"]


def test_metrics_agree_with_the_stats_and_have_all_that_the_alerts_use(served):
    eventually(lambda: served.health("failing") == "red")
    served.catch_up("by_key")
    families = text_string_to_metric_families(served.http.get("/metrics").text)
    values = {(s.name, s.labels.get("transform")): s.value for f in families for s in f.samples}
    assert (values["transformd_health", "rollup"], values["transformd_health", "failing"]) == (0, 2)
    assert values["transformd_lag_seconds", "by_key"] == 0
    assert values["transformd_failures_total", "failing"] >= 3
    written = served.stats("by_key")["stats"]["documents_indexed"]
    assert values["transformd_documents_indexed_total", "by_key"] == written > 0
    used = set(re.findall(r"transformd_\w+", (ROOT / "docs" / "alerts.yml").read_text()))
    assert used <= {name for name, _ in values}


@needs("promtool")
def test_promtool_takes_the_metrics_and_the_alerts(served):
    metrics = served.http.get("/metrics").content
    subprocess.run(["promtool", "check", "metrics"], input=metrics, check=True)
    subprocess.run(["promtool", "check", "rules", ROOT / "docs" / "alerts.yml"], check=True)


@pytest.mark.parametrize("address", ["localhost", "127.0.0.1:", "127.0.0.1:65536", "127.0.0.1:²"])
def test_a_bad_address_is_refused(address):
    with pytest.raises(Invalid, match="HOST:PORT"):
        server.listen(address)


def test_a_port_in_use_names_the_cure(served):
    with pytest.raises(TransformdError, match=r"in use.*--listen"):
        server.listen(served.url.removeprefix("http://"))
