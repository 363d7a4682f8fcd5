import httpx
import pytest

from tests.support.daemon import TOKEN, Daemon, eventually
from tests.support.events import TABLE, hourly
from transformd.api.guard import LONGEST_BODY

PROBES = ["/healthz", "/readyz"]
OPEN = ["/", "/metrics", "/_transform/_stats", "/_transform/{id}/_stats", "/_transform/{id}/_runs"]


def ask(daemon, path, method="GET", token=None, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    request = httpx.Request(method, daemon.url + path.format(id="rollup"), headers=headers)
    return daemon.http.send(request)  # without the client's own token


def starred(daemon):
    """Every other route, so that a new one can't be left open by mistake."""
    paths = daemon.http.get("/openapi.json").json()["paths"]
    routes = [
        (p, m.upper()) for p, methods in paths.items() for m in methods if p not in PROBES + OPEN
    ]
    assert len(routes) >= 8
    return routes


def is_refused(response, status):
    body = response.json()
    return (response.status_code, body["status"], set(body["error"])) == (
        status,
        status,
        {"type", "reason"},
    )


def test_on_loopback_only_starred_routes_need_the_token(served):
    for path in PROBES + OPEN:
        assert ask(served, path).status_code == 200
    for path, method in starred(served):
        for token, status in [
            (None, 401),
            (TOKEN[:-1], 401),
            (TOKEN + "x", 401),
            ("reader-token", 403),
        ]:
            assert is_refused(ask(served, path, method, token), status)
    for header in (TOKEN, f"Basic {TOKEN}", "Bearer", b"Bearer \xff"):
        assert is_refused(ask(served, "/_transform", authorization=header), 401)
    assert ask(served, "/_transform", authorization=f"bearer {TOKEN}").status_code == 200


def test_off_loopback_reading_needs_a_token_and_an_empty_token_is_none(db, tmp_path):
    db.run(TABLE)
    env = {"TRANSFORMD_API_TOKEN": "", "TRANSFORMD_READ_TOKEN": TOKEN}
    configs, everywhere = {"rollup": hourly("poll")}, ["--listen", "0.0.0.0:0"]
    with Daemon(db.url, tmp_path, configs, arguments=everywhere, env=env) as daemon:
        for path in PROBES:
            assert ask(daemon, path, host="rollups.example").status_code == 200
        for path in [*OPEN, "/openapi.json"]:
            assert is_refused(ask(daemon, path), 401)
            assert is_refused(ask(daemon, path, authorization="Bearer"), 401)
            assert ask(daemon, path, token=TOKEN).status_code == 200
        for path, method in starred(daemon):
            response = ask(daemon, path, method, authorization="Bearer")
            assert is_refused(response, 403)
            assert "TRANSFORMD_API_TOKEN" in response.text
        page = ask(daemon, "/", accept="text/html")
        assert (page.status_code, "<form" in page.text) == (401, True)


@pytest.mark.parametrize(
    "host", ["other.example", "localhost.other.example", "127.0.0.1.example:80", "[", "a@localhost"]
)
def test_a_name_that_merely_resolves_to_loopback_is_refused(served, host):
    assert is_refused(ask(served, "/_transform/_stats", host=host), 403)
    assert ask(served, "/_transform/_stats", token="reader-token", host=host).status_code == 200


@pytest.mark.parametrize("host", ["localhost:9280", "LOCALHOST", "[::1]:9280", "127.0.0.1"])
def test_loopbacks_own_names_are_not(served, host):
    assert ask(served, "/_transform/_stats", host=host).status_code == 200


def test_other_sites_may_link_to_the_page_and_no_more(served):
    now = "/_transform/rollup/_schedule_now"
    for origin in ("https://other.example", "null", "http://127.0.0.1:1"):
        assert is_refused(ask(served, now, "POST", TOKEN, origin=origin), 403)
        assert is_refused(ask(served, now, "OPTIONS", origin=origin), 403)
    assert ask(served, now, "POST", TOKEN, origin=served.url).status_code == 200
    assert is_refused(
        ask(served, "/metrics", sec_fetch_site="cross-site", sec_fetch_dest="script"), 403
    )
    assert (
        ask(served, "/", sec_fetch_site="cross-site", sec_fetch_dest="document").status_code == 200
    )


def test_a_long_body_is_refused(served):
    response = served.http.post(
        "/_transform/rollup/_schedule_now", content=b" " * (LONGEST_BODY + 1)
    )
    assert is_refused(response, 413)


def test_no_password_or_source_value_is_shown_without_the_token(served):
    eventually(lambda: served.health("failing") == "red")
    assert "invalid input syntax" in served.stats("failing")["reason"]
    shown = [ask(served, p.format(id=name)).text for p in OPEN for name in ("rollup", "failing")]
    for text in [*shown, served.log, served.http.get("/_transform").text]:
        for secret in ("secret-value", "onerror", served.db.server.password, TOKEN):
            assert secret not in text
