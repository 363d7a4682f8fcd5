"""The Dockerfile's steps, with a folder for the image's root and this environment's libraries."""

import json
import os
import shlex
import shutil
import subprocess
import sys

from tests.support.commands import ROOT
from tests.support.daemon import environment, eventually, write_configs
from tests.support.events import TABLE, add, hourly, totals
from transformd.demo.postgres import free_port

OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--quiet"]


def built(root):
    """Gives the arguments of the instructions that only describe the image."""
    described = {}
    for line in (ROOT / "Dockerfile").read_text().splitlines():
        instruction, _, rest = line.partition(" ")
        if instruction == "COPY":
            *sources, target = rest.split()
            (place := root / target.lstrip("/")).mkdir(parents=True, exist_ok=True)
            for source in (ROOT / name for name in sources):
                if source.is_dir():
                    shutil.copytree(source, place, dirs_exist_ok=True)
                else:
                    shutil.copy(source, place)
        elif instruction == "RUN":
            command = [sys.executable, "-m", *inside(root, shlex.split(rest)), *OFFLINE]
            subprocess.run([*command, "--target", root / "site"], check=True)
        else:
            described[instruction] = rest
    return described


def inside(root, words):
    return [f"{root}{word}" if word.startswith("/") else word for word in words]


def test_the_image_runs_its_mounted_configs_and_stops_on_sigterm(db, tmp_path):
    db.run(TABLE)
    add(db, ("10:05", "a", 3))
    image = built(tmp_path)
    name, address = image["ENV"].split("=")
    assert address == f"0.0.0.0:{image['EXPOSE']}"
    assert int(image["USER"]) > 0
    command = inside(tmp_path, json.loads(image["ENTRYPOINT"]) + json.loads(image["CMD"]))
    write_configs(tmp_path / command[-1], {"rollup": hourly("poll")})
    path = os.pathsep.join([f"{tmp_path}/site/bin", os.path.dirname(sys.executable)])  # noqa: PTH120
    settings = {name: f"127.0.0.1:{free_port()}", "PYTHONPATH": tmp_path / "site", "PATH": path}
    context = {"env": environment(db.url, **settings), "cwd": tmp_path}

    def health():
        check = json.loads(image["HEALTHCHECK"].removeprefix("CMD"))
        return subprocess.run(check, capture_output=True, check=False, **context).returncode

    assert health() == 1
    with subprocess.Popen(command, **context) as container:
        try:
            eventually(lambda: totals(db) == {("10h", "a"): 3})
            eventually(lambda: health() == 0)
        finally:
            container.terminate()
    assert container.returncode == 0
