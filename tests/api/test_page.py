import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.daemon import TOKEN, needs
from tests.support.events import add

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


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=OFFLINE
        )
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser, served):
    """Fails on any script error, breach of the policy, or request to another origin."""
    page, troubles = browser.new_page(), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda line: "Failed to load" in line.text or troubles.append(line.text))
    page.on("request", lambda r: r.url.startswith(served.url) or troubles.append(r.url))
    yield page
    page.close()
    assert troubles == []


def opened(page, name):
    card = page.locator("article", has=page.locator(f".name:text-is('{name}')"))
    if card.locator(".heading").get_attribute("aria-expanded") == "false":
        card.locator(".heading").click()
    return card


def test_it_shows_health_with_its_cure_and_asks_for_the_token(served, page):
    policy = page.goto(served.url).headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    expect(page.locator("#overall")).to_have_text("3 transforms, 1 needs attention")
    worst = page.locator("article").first
    expect(worst.locator(".health")).to_have_text("red")
    expect(worst.locator(".issue")).to_contain_text("mend the source's rows")
    card = opened(page, "by_key")
    expect(card.locator("tbody tr").first).to_be_visible()
    expect(card.locator(".times svg")).to_be_visible()
    expect(card.locator(".rollup")).to_contain_text("Enter the API token")
    page.get_by_label("Token").fill(TOKEN)
    page.get_by_text("Use token").click()
    expect(card.locator(".rollup")).to_contain_text("<img src=x onerror=alert(1)>")
    assert page.locator("img").count() == 0


def test_an_old_bucket_is_seen_to_mend_and_a_lost_daemon_is_noticed(served, page):
    page.goto(f"{served.url}/#token={TOKEN}")
    card = opened(page, "rollup")
    expect(card.locator(".rollup rect")).to_have_count(4)
    assert TOKEN not in page.url
    add(served.db, ("10:30", "a", 1))
    expect(card.locator(".rollup rect.mended")).to_have_count(1)
    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_contain_text("does not answer")


def test_it_fits_a_phone_and_follows_the_colour_scheme(served, page):
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(f"{served.url}/#token={TOKEN}")
    expect(opened(page, "rollup").locator(".rollup svg")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    for scheme, colour in [("light", "rgb(244, 245, 247)"), ("dark", "rgb(15, 18, 24)")]:
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("body")).to_have_css("background-color", colour)
