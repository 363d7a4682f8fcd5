import pytest
from opensearchpy import NotFoundError, OpenSearch, RequestError

from tests.support.daemon import TOKEN
from transformd.api.guard import LONGEST_BODY

BY_KEY = {
    "query": {"term": {"k": "a"}},
    "aggs": {
        "days": {
            "date_histogram": {"field": "ts", "calendar_interval": "1d"},
            "aggs": {"total": {"sum": {"field": "v"}}},
        }
    },
}


@pytest.fixture
def client(served):
    with OpenSearch(served.url, headers={"Authorization": f"Bearer {TOKEN}"}) as opensearch:
        yield opensearch


def test_opensearchs_own_client_gets_its_answer(client):
    for answer in (
        client.search(index="rollup", body={"size": 0, **BY_KEY}),
        client.search(index="rollup", body=BY_KEY, size=0, track_total_hits=True),
    ):
        (day,) = answer["aggregations"]["days"]["buckets"]
        assert (day["key"], day["doc_count"], day["total"]["value"]) == (1735689600000, 2, 7)
        assert answer["hits"]["total"]["value"] == 2


def test_and_understands_the_errors(client):
    with pytest.raises(NotFoundError, match="resource_not_found_exception"):
        client.search(index="rolup", body=BY_KEY)
    with pytest.raises(RequestError) as refused:
        client.search(index="rollup", body={"aggs": {"x": {"sum": {"sql": "v + 1"}}}})
    assert "only from files" in refused.value.info["error"]["reason"]


@pytest.mark.parametrize(
    "body",
    [b"{", b"\xff", b"[]", b"[" * 100_000, b'{"size": 1e999}', b'{"\\ud800": 1}', b'{"aggs": 1}'],
    ids=lambda body: repr(body[:16]),
)
def test_a_bad_body_is_refused(served, body):
    response = served.http.post("/rollup/_search", content=body)
    assert response.status_code == response.json()["status"] == 400


def test_a_long_body_is_refused_even_if_it_states_no_length(served):
    parts = iter([b" " * (LONGEST_BODY // 2)] * 3)
    assert served.http.post("/rollup/_search", content=parts).status_code == 413
