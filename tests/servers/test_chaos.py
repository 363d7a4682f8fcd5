"""Short runs of the chaos command."""

import json
import subprocess
import sys

import pytest

from tests.support.daemon import ROOT

pytestmark = pytest.mark.wide


def chaos(*options):
    command = [sys.executable, "-m", "benchmarks.chaos", "--duration", "360", *options]
    done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
    return done.returncode, json.loads(done.stdout)


@pytest.mark.timeout(480)
def test_no_cell_is_wrong():
    status, figures = chaos("--checkpoints", "150", "--kills", "6", "--kill-every", "1")
    assert (status, figures["faults"]) == (0, [])
    assert figures["checkpoints"] >= 150
    assert sum(figures["kills"].values()) >= 6
    assert {"by_time", "joined", "keyless", "series"} < set(figures["live_view_reads_by_transform"])
    assert figures["visitors"]["deleted"] >= 1


@pytest.mark.timeout(480)
def test_a_sabotaged_protocol_is_caught():
    status, figures = chaos("--sabotage", "--checkpoints", "100000", "--kill-every", "1000")
    assert status == 1
    assert figures["wrong_cells"] > 0
