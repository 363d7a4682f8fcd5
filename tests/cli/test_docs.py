"""The manual's configs and commands work as it says."""

import re
from pathlib import Path
from typing import get_args, get_origin

import pytest

from tests.support.commands import ROOT, invoke
from tests.support.configs import load
from tests.support.manual import PAGES, Reader, configs
from transformd.config import models


def test_the_tutorial(db, cli, monkeypatch):
    Reader(db, monkeypatch).follow(ROOT / "docs/tutorial.md")
    assert db.value("SELECT count(*) FROM orders") == 28 * 1440


def test_the_page_on_select(db, cli, monkeypatch):
    Reader(db, monkeypatch).follow(ROOT / "docs/select.md", only_opening=True)


def anchors(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)
    titles = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_every_link_leads_somewhere():
    broken = [
        f"{page.name}: {path}#{anchor}"
        for page in PAGES
        for path, anchor in re.findall(
            r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")
        )
        if not (target := page.parent / path if path else page).exists()
        or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


@pytest.mark.parametrize("page", [page for page in PAGES if configs(page)], ids=lambda p: p.name)
def test_every_complete_config_is_valid(page, tmp_path):
    for text in configs(page):
        (tmp_path / "example.yaml").write_text(text, "utf-8")
        assert load([tmp_path / "example.yaml"])


def create_reviews(db):
    example = (ROOT / "configs/reviews.yaml").read_text()
    db.run(" ".join(re.findall(r"^# +(CREATE .*)", example, re.MULTILINE)))
    db.run("""
        INSERT INTO reviews
        SELECT n % 4, 1 + n % 5, n % 3 > 0, now() - n * interval '7 minutes'
        FROM generate_series(1, 500) n
    """)


def test_the_example_config(db, cli):
    create_reviews(db)
    cli("run", ROOT / "configs/reviews.yaml", "--once").ok()
    assert db.run("SELECT * FROM reviews_hourly ORDER BY 1, 2") == db.run("""
        SELECT date_trunc('hour', created_at), product_id, count(*), avg(stars::float8)
        FROM reviews WHERE verified GROUP BY 1, 2 ORDER BY 1, 2
    """)


def test_the_configs_of_the_reference_run(db, cli):
    create_reviews(db)
    Path("all.yaml").write_text("---\n".join(configs(ROOT / "docs/config.md")))
    for command in (["plan", "--sql"], ["preview"], ["run", "--once"]):
        cli(*command, "all.yaml").ok()
    verified = db.value("SELECT count(*) FROM reviews WHERE verified")
    assert db.value("SELECT sum(doc_count) FROM reviews_daily") == verified
    assert db.value("SELECT count(*) FROM last_review") == 4


def keys_of(model):
    for name, field in model.model_fields.items():
        is_named = get_origin(field.annotation) is dict  # such entries have a page of their own
        kinds = () if is_named else (field.annotation, *get_args(field.annotation))
        sections = [kind for kind in kinds if getattr(kind, "__module__", "") == models.__name__]
        yield from (f"{name}.{key}" for key in keys_of(sections[0])) if sections else [name]


def test_every_key_is_described():
    page = (ROOT / "docs/config.md").read_text()
    assert [key for key in keys_of(models.TransformConfig) if f"`{key}`" not in page] == []


def test_every_command_and_option_is_described():
    parts = re.split(r"^## (.*)", (ROOT / "docs/commands.md").read_text(), flags=re.MULTILINE)
    sections = dict(zip(parts[3::2], parts[4::2], strict=True))
    listed = re.findall(r"^  (\w+) ", invoke("--help").out.split("Commands:")[1], re.MULTILINE)
    assert set(sections) == set(listed)
    for name, section in sections.items():
        options = re.findall(r"^  (?:-\w, )?(--[\w-]+)", invoke(name, "--help").out, re.MULTILINE)
        assert set(re.findall(r"--\w[\w-]+", section)) == set(options) - {"--database", "--help"}
