import re
import signal
import subprocess
import threading
from pathlib import Path

import httpx

from tests.support.commands import PROGRAM
from tests.support.daemon import environment, eventually
from transformd.demo import reviews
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
            assert http.get("/_page").json()["daemon"]["pid_to_reload"] is None  # SIGHUP ends it
            listed = http.get("/_transform/_stats").json()["transforms"]
            assert [one["health"]["status"] for one in listed] == ["green"] * 3
    finally:
        demo.send_signal(signal.SIGINT)
        assert demo.wait(60) == 0
    assert not Path(re.search(r"PGPASSFILE=(\S+)", said)[1]).parent.exists()
    assert "Traceback" not in output.read_text()


def test_the_stream_outlives_a_broken_table_and_a_lost_connection(db):
    reviews.create(db.url)
    db.run("ALTER TABLE reviews RENAME stars TO points")
    stopping, said = threading.Event(), []
    stream = threading.Thread(target=reviews.stream, args=(db.url, stopping, said.append))
    stream.start()
    try:
        assert '"stars"' in eventually(lambda: said)[0]
        db.run("ALTER TABLE reviews RENAME points TO stars")
        eventually(lambda: "reviews arrive again" in said)
        others = "datname = current_database() AND usename = user AND pid <> pg_backend_pid()"
        db.run(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")
        newest = db.value("SELECT max(id) FROM reviews")
        eventually(lambda: db.value("SELECT max(id) FROM reviews") > newest)
    finally:
        stopping.set()
        stream.join()
