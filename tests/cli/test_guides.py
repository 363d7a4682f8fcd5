"""Each guide works as written, for a reader who has the tutorial's table and config."""

import os
import subprocess
from pathlib import Path

import httpx
import pytest
from ruamel.yaml import YAML

from tests.support.commands import PROGRAM, ROOT, environment
from tests.support.daemon import eventually
from tests.support.database import ROLE, Db
from tests.support.manual import Reader, blocks
from transformd.demo.postgres import PrivatePostgres, free_port

GUIDES = ROOT / "docs/guides"
CONTAINERS, TIMESCALE = GUIDES / "containers.md", GUIDES / "timescaledb.md"


@pytest.fixture(scope="module")
def own_server():
    """The guides create roles, which would outlive a database."""
    with PrivatePostgres({"fsync": "off", "timezone": "UTC"}) as postgres:
        yield postgres


@pytest.fixture
def db(own_server):
    """Its owner is what a provider gives: no superuser, but able to create roles."""
    with Db.create(own_server, "shop") as database:
        database.as_admin(f"ALTER ROLE {ROLE} CREATEROLE")
        yield database


@pytest.fixture
def reader(db, cli, monkeypatch):
    monkeypatch.setenv("PATH", f"{db.server.bin}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("DB_HOST", f"127.0.0.1:{db.server.port}")
    reader = Reader(db, monkeypatch)
    first = dict(reversed(blocks(ROOT / "docs/tutorial.md")))
    reader.sql(first["sql"])
    reader.yaml(first["yaml"])
    with Db.create(db.server, "restored") as copy:
        monkeypatch.setenv("COPY_URL", copy.url)
        yield reader


@pytest.mark.parametrize(
    "page", sorted({*GUIDES.iterdir()} - {CONTAINERS, TIMESCALE}), ids=lambda p: p.stem
)
def test_a_guide(reader, cli, page):
    reader.follow(page)
    transforms = cli("status", "--json").ok().json()["transforms"]
    issues = [issue["type"] for each in transforms for issue in each["health"]["issues"]]
    assert transforms
    assert issues == (["too_late"] if page.stem == "billing" else [])


def test_the_guide_from_timescaledb(timescale, cli, monkeypatch):
    monkeypatch.setenv("TRANSFORMD_DATABASE_URL", timescale.url)
    Reader(timescale, monkeypatch).follow(TIMESCALE)
    cli("verify", "daily_rollup").ok()


@pytest.mark.parametrize("name", ["buckets", "chains", "expressions", "search"])
def test_the_example_that_opens_a_page(reader, cli, name):
    page = ROOT / f"docs/{name}.md"
    reader.follow(page, only_opening=True)
    configs = [path for path in Path().iterdir() if path.read_text().startswith("id:")]
    cli("plan", *configs).ok()


def publish(mount, version, text):
    """Swaps a link to a new folder, as Kubernetes updates a ConfigMap."""
    (mount / version).mkdir(parents=True)
    (mount / version / "orders_daily.yaml").write_text(text)
    (mount / "..new").symlink_to(version)
    (mount / "..new").replace(mount / "..data")


@pytest.mark.wide
def test_the_kubernetes_deployment(db, reader, tmp_path):
    deployment = YAML(typ="safe").load(dict(blocks(CONTAINERS))["yaml"])
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    path = container["volumeMounts"][0]["mountPath"]
    mount, config = tmp_path / "mount", Path("orders_daily.yaml").read_text()
    publish(mount, "..1", config)
    (mount / "orders_daily.yaml").symlink_to("..data/orders_daily.yaml")
    arguments = [mount if argument == path else argument for argument in container["args"]]
    address = f"127.0.0.1:{free_port()}"
    variables = environment(TRANSFORMD_DATABASE_URL=db.url, TRANSFORMD_LISTEN=address)

    def probe(name):
        request = container[name]["httpGet"]
        assert f"EXPOSE {request['port']}\n" in (ROOT / "Dockerfile").read_text()
        return httpx.get(f"http://{address}{request['path']}", trust_env=False).status_code

    with subprocess.Popen([*PROGRAM, *arguments], env=variables) as pod:
        try:
            eventually(lambda: db.value("SELECT max(dearest) FROM orders_daily") == 44)
            eventually(lambda: probe("readinessProbe") == probe("livenessProbe") == 200)
            publish(mount, "..2", config + "    cheapest: {min: {field: price}}\n")
            eventually(lambda: db.value("SELECT min(cheapest) FROM orders_daily") == 5)
        finally:
            pod.terminate()
    assert pod.returncode == 0
