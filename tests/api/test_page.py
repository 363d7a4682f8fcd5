"""The status page in Chromium. The tests share a daemon, so each undoes what it changes."""

import re
import shutil
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from urllib.parse import quote, urlsplit

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.daemon import Daemon, eventually, needs
from tests.support.events import TABLE, add, hourly

pytestmark = needs("chromium")
expect.set_options(timeout=30_000)

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
API_TOKEN, READ_TOKEN = "ab+cd/e&f=%41", "read tokén"
MARKUP = "<img src=x onerror=alert(1)>"
LONG_KEYS = [f"https://shop.example/{'catalog/' * 15}{n:02}/{'item/' * 25}" for n in range(14)]
MONTHS = {"group_by": {"hour": {"date_histogram": {"calendar_interval": "1M"}}}}
CONFIGS = {
    "rollup": hourly("triggers", frequency="500ms"),
    "monthly": hourly("poll", id="monthly", frequency="1m", pivot=MONTHS),
    "by_key": hourly("poll", id="by_key", sync=None, pivot={"group_by": {"hour": None}}),
}


@pytest.fixture(scope="module")
def daemon(new_db, tmp_path_factory):
    with new_db() as db:
        db.run(TABLE)
        add(db, ("1970-01-01", MARKUP, 1), *[(f"{h}:05", LONG_KEYS[0], h) for h in (10, 12, 14)])
        add(db, *[("15:05", key, 1) for key in LONG_KEYS])
        env = {"TRANSFORMD_API_TOKEN": API_TOKEN, "TRANSFORMD_READ_TOKEN": READ_TOKEN}
        with Daemon(db.url, tmp_path_factory.mktemp("page"), CONFIGS, env=env) as daemon:
            daemon.http.headers["Authorization"] = f"Bearer {API_TOKEN}"
            for name in CONFIGS:
                daemon.catch_up(name)
            daemon.db = db
            yield daemon


@pytest.fixture(scope="module")
def context():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=OFFLINE
        )
        yield chromium.new_context(timezone_id="America/New_York", locale="en-US", has_touch=True)
        chromium.close()


@pytest.fixture
def page(context):
    """Fails on any script error, breach of the policy, or request to another origin."""
    page, troubles, origins = context.new_page(), [], set()
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda line: "Failed to load" in line.text or troubles.append(line.text))
    page.on("request", lambda request: origins.add(urlsplit(request.url).netloc))
    yield page
    page.unroute_all(behavior="ignoreErrors")
    page.close()
    assert (troubles, len(origins)) == ([], 1)


@contextmanager
def reverse_proxy(daemon):
    """Serves the daemon under /rollups and another host name, or fails as nginx does."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = 502, {"content-type": "text/html"}, b"<h1>Bad Gateway</h1>"
            if server.is_up and self.path.startswith("/rollups"):
                url = daemon.url + (self.path.removeprefix("/rollups") or "/")
                sent = [(name, value.encode("latin-1")) for name, value in self.headers.items()]
                answer = daemon.http.send(httpx.Request("GET", url, headers=sent))
                status, headers, body = answer.status_code, answer.headers, answer.content
            with suppress(ConnectionError):
                self.send_response_only(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.is_up, server.url = True, f"http://proxy.localhost:{server.server_port}/rollups"
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield server
        finally:
            server.shutdown()


def card_of(page, name):
    return page.locator("article", has=page.locator(f".name:text-is('{name}')"))


def opened(page, name):
    card = card_of(page, name)
    if card.locator(".heading").get_attribute("aria-expanded") == "false":
        card.locator(".heading").click()
    return card


def enter(page, token):
    page.get_by_label("Token").fill(token)
    page.get_by_label("Token").press("Enter")


def edit_responses(page, path, edit):
    def handle(route):
        route.fulfill(json=edit(route.fetch().json()))

    page.route(f"**/{path}", handle)


@pytest.mark.wide
def test_it_says_which_token_it_needs_and_whether_one_was_refused(daemon, page):
    policy = page.goto(daemon.url).headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    expect(page.locator("#overall")).to_have_text("3 transforms, all healthy")
    card = opened(page, "by_key")
    expect(card.locator(".state")).to_have_text("finished")
    expect(card.locator(".rollup")).to_contain_text("Enter the API token")
    enter(page, f"“{API_TOKEN}”")
    expect(page.get_by_role("alert")).to_contain_text("That token was refused")
    expect(page.get_by_text("Forget token")).to_be_hidden()
    enter(page, READ_TOKEN)
    expect(card.locator(".rollup")).to_contain_text("The read token shows no data")
    expect(page.get_by_role("alert")).to_have_count(0)
    page.goto(f"{daemon.url}/#token={quote(API_TOKEN, safe='')}")
    expect(card.locator(".rollup")).to_contain_text(MARKUP)
    assert (page.locator("img").count(), page.url) == (0, f"{daemon.url}/")
    edit_responses(page, "_page", lambda facts: facts | {"has_api_token": False})
    page.get_by_text("Forget token").click()
    expect(card.locator(".rollup")).to_contain_text("set TRANSFORMD_API_TOKEN")


def test_behind_a_proxy_it_asks_for_a_token_and_notices_a_lost_daemon(daemon, page):
    page.set_viewport_size({"width": 800, "height": 400})
    with reverse_proxy(daemon) as proxy:
        assert page.goto(proxy.url).status == 403
        expect(page.get_by_role("alert")).to_contain_text("This page needs a token")
        expect(page.locator("article")).to_have_count(0)
        enter(page, API_TOKEN)
        expect(opened(page, "rollup").locator(".rollup .plot")).to_be_visible()
        proxy.is_up = False
        notice = page.get_by_role("alert")
        expect(notice).to_have_text(re.compile(r"does not answer.*502.*are from \d\d:\d\d:\d\d E"))
        expect(page.locator(".health")).to_have_text(["unknown"] * 3)
        expect(page.locator(".lag")).to_have_text([""] * 3)
        page.locator(".scroller").last.scroll_into_view_if_needed()
        expect(notice).to_be_in_viewport(ratio=1)


def test_charts_name_their_zone_and_what_they_leave_out(daemon, page):
    page.goto(f"{daemon.url}/#token={API_TOKEN}")
    months = opened(page, "monthly").locator(".rollup")
    expect(months.locator(".when")).to_have_text(["Jan 1970", "Jan 2025"])
    months.get_by_label("Column").select_option("total")
    expect(months.locator(".caption")).to_have_text("Largest 4 of 15 groups · Buckets in UTC")
    groups = opened(page, "by_key").locator(".rollup")
    expect(groups.locator(".caption")).to_have_text("Largest 12 of 15 groups")
    labels = groups.locator(".short").all_inner_texts()
    assert len(set(labels)) == len(labels) == 11
    first = groups.locator(".long-name").first
    expect(first).to_have_attribute("title", LONG_KEYS[0])
    first.tap()
    expect(first).to_have_text(LONG_KEYS[0], use_inner_text=True)


def test_old_buckets_are_seen_to_change_fill_and_empty(daemon, page):
    page.goto(f"{daemon.url}/#token={API_TOKEN}")
    rollup = opened(page, "rollup").locator(".rollup")
    expect(rollup.locator("rect")).to_have_count(5)
    assert rollup.locator("rect").first.bounding_box()["width"] > 20
    expect(rollup.locator(".cut")).to_have_count(1)
    add(daemon.db, ("10:30", "late", 1), ("11:30", "late", 1))
    expect(rollup.locator("rect.mended")).to_have_count(2)
    daemon.db.run("DELETE FROM ev WHERE k = 'late'")
    expect(rollup.locator("circle.mended")).to_have_count(1)


def test_on_a_phone_all_fits_and_any_run_can_be_read(daemon, page):
    page.set_viewport_size({"width": 320, "height": 700})
    page.goto(f"{daemon.url}/#token={API_TOKEN}")
    card = opened(page, "rollup")
    runs = daemon.http.get("/_transform/rollup/_runs").json()["runs"]
    slowest = max(runs, key=lambda run: run["duration_in_ms"])["duration_in_ms"]
    card.get_by_label("Order of runs").select_option("slowest")
    card.locator("tbody tr").first.tap()
    shown = card.locator(".chosen-run div", has_text="Whole run").locator("dd")
    assert float(shown.inner_text().replace(",", "")) == pytest.approx(slowest, abs=0.01)
    card.locator(".times .plot").tap(position={"x": 45, "y": 50})
    assert float(shown.inner_text().replace(",", "")) == pytest.approx(
        runs[-1]["duration_in_ms"], abs=0.01
    )
    expect(card.locator(".rollup .plot")).to_be_visible()
    boxes = [label.bounding_box() for label in card.locator(".rollup .when").all()]
    assert all(a["x"] + a["width"] < b["x"] for a, b in pairwise(boxes))
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert card.locator(".scroller").evaluate("box => box.scrollWidth === box.clientWidth")
    for scheme, colour in [("light", "rgb(244, 245, 247)"), ("dark", "rgb(15, 18, 24)")]:
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("body")).to_have_css("background-color", colour)


def test_a_long_list_is_compact_and_can_be_filtered(daemon, page):
    names = [f"t{n:02}" for n in range(60)]

    def multiplied(stats):
        many = [stats["transforms"][-1] | {"id": name} for name in names]
        many[41] |= {"health": {"status": "yellow", "issues": []}, "unverified_seconds": 7200}
        return {"transforms": many}

    edit_responses(page, "_stats", multiplied)
    edit_responses(page, "_page", lambda f: f | {"daemon": f["daemon"] | {"with_file": names}})
    page.goto(daemon.url)
    shown = page.locator(".name:visible")
    expect(shown).to_have_count(60)
    expect(shown.nth(14)).to_be_in_viewport()
    expect(page.get_by_text("unverified 2 h")).to_have_count(1)
    page.get_by_label("Filter by name").fill("T4")
    expect(shown).to_have_count(10)
    page.get_by_label("Filter by health").select_option("yellow")
    expect(shown).to_have_text(["t41"])


def test_what_does_not_run_is_counted_and_comes_first_with_its_cure(daemon, page):
    page.goto(daemon.url)
    daemon.post("_stop")
    daemon.reload({"monthly": None, "typo": hourly("poll", id="typo", source={"table": "vee"})})
    expect(page.locator("#overall")).to_have_text("4 transforms, 1 needs attention, 2 stopped")
    expect(page.locator(".name")).to_have_text(["typo", "monthly", "rollup", "by_key"])
    expect(card_of(page, "typo")).to_contain_text(f"kill -HUP {daemon.process.pid}")
    expect(card_of(page, "monthly")).to_contain_text("has no file for it")
    expect(card_of(page, "rollup")).to_contain_text("transformd start rollup")
    daemon.reload(CONFIGS | {"typo": None})
    daemon.post("_start")


def test_repeats_of_a_failure_take_one_row(daemon, page):
    daemon.db.run("ALTER TABLE ev RENAME v TO w")
    eventually(lambda: daemon.health() == "red")
    page.goto(daemon.url)
    card = opened(page, "rollup")
    expect(card.locator("td.error")).to_have_text([re.compile(r"^\d+ times since")])
    folded = daemon.http.get("/_transform/rollup/_runs?size=2&fold=true").json()["runs"]
    assert [bool(run["error"]) for run in folded] == [True, False]
    daemon.db.run("ALTER TABLE ev RENAME w TO v")


def test_a_lost_database_is_one_notice(daemon, page):
    page.goto(daemon.url)
    expect(page.locator("article")).to_have_count(3)
    name = daemon.db.name
    with daemon.db.connect(daemon.db.server.url()) as admin:
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        others = f"datname = '{name}' AND pid <> {daemon.db.connection.info.backend_pid}"
        admin.execute(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {others}")
        try:
            expect(page.get_by_role("alert")).to_have_text(re.compile("out of reach.*are from"))
            expect(page.locator(".health")).to_have_text(["unknown"] * 3)
            expect(page.locator("article .issue")).to_have_count(0)
        finally:
            admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    expect(page.get_by_role("alert")).to_have_count(0)
