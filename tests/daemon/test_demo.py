import re
import signal
import subprocess
from pathlib import Path

import httpx

from tests.support.commands import PROGRAM
from tests.support.daemon import environment, eventually
from transformd.demo.postgres import programs


def test_an_old_bucket_mends_and_nothing_is_left_behind(tmp_path):
    output = tmp_path / "output"
    with output.open("w") as log:
        demo = subprocess.Popen(
            [*PROGRAM, "demo", "--listen", "127.0.0.1:0"],
            env=environment(None, TRANSFORMD_POSTGRES_BIN=programs()),
            stdout=log,
            stderr=log,
        )
    try:
        said = eventually(lambda: "Ctrl-C" in output.read_text() and output.read_text(), 90)
        page, token = re.search(r"(http://\S+/)#token=(\S+)", said).groups()
        headers = {"Authorization": f"Bearer {token}"}
        with httpx.Client(base_url=page, headers=headers, trust_env=False, timeout=60) as http:

            def old_buckets():
                http.post(
                    "/_transform/reviews_by_minute/_schedule_now?wait=true"
                ).raise_for_status()
                chart = http.get("/_transform/reviews_by_minute/_chart").json()
                return dict(chart["series"][0]["points"][5:-5])

            before = old_buckets()
            eventually(lambda: any(n > before.get(start, n) for start, n in old_buckets().items()))
            listed = http.get("/_transform/_stats").json()["transforms"]
            assert [one["health"]["status"] for one in listed] == ["green"] * 3
    finally:
        demo.send_signal(signal.SIGINT)
        assert demo.wait(60) == 0
    assert not Path(re.search(r"PGPASSFILE=(\S+)", said)[1]).parent.exists()
    assert "Traceback" not in output.read_text()
