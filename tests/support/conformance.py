"""Recorded answers of OpenSearch, and the tables that they are about.

The `orders` cases are in the repository. The `flights` cases run when that data is at hand, in
$TRANSFORMD_CONFORMANCE or else in shared/conformance beside the checkout.
"""

import gzip
import json
import math
import os
import re
from pathlib import Path

_OURS = Path(__file__).parents[1] / "conformance"
_BESIDE = Path(__file__).parents[3] / "shared" / "conformance"
_OUTSIDE = Path(os.environ.get("TRANSFORMD_CONFORMANCE") or _BESIDE)

FOLDERS = {"orders": _OURS}
if "TRANSFORMD_CONFORMANCE" in os.environ or (_OUTSIDE / "data" / "flights.csv.gz").exists():
    FOLDERS["flights"] = _OUTSIDE


def cases(kind):
    """`search` or `pivot`, for the tables that are at hand."""
    return [
        case
        for table, folder in FOLDERS.items()
        for case in map(json.loads, (folder / f"{kind}.jsonl").read_text("utf-8").splitlines())
        if case["table"] == table
    ]


def load(connection, table):
    """Create and fill `orders` or `flights`, with an index on `ts`."""
    data = FOLDERS[table] / "data"
    schema = (data / "schema.sql").read_text("utf-8")
    connection.execute(re.search(rf"CREATE TABLE {table} \(.*?\n\);", schema, re.DOTALL)[0])
    with connection.cursor().copy(f"COPY {table} FROM STDIN (FORMAT csv, HEADER)") as copy:
        copy.write(gzip.decompress((data / f"{table}.csv.gz").read_bytes()))
    connection.execute(f"CREATE INDEX ON {table} (ts)")
    connection.execute(f"VACUUM ANALYZE {table}")


def differences(actual, expected, path=""):
    """Where two answers differ. Whole numbers must be equal, and others near."""
    if isinstance(actual, dict) and isinstance(expected, dict):
        if actual.keys() != expected.keys():
            return [f"{path}: keys {sorted(actual)}, not {sorted(expected)}"]
        return [
            d for key in actual for d in differences(actual[key], expected[key], f"{path}.{key}")
        ]
    if isinstance(actual, list) and isinstance(expected, list):
        if len(actual) != len(expected):
            return [f"{path}: {len(actual)} items, not {len(expected)}"]
        pairs = enumerate(zip(actual, expected, strict=True))
        return [d for index, pair in pairs for d in differences(*pair, f"{path}[{index}]")]
    return [] if _is_same(actual, expected) else [f"{path}: {actual!r}, not {expected!r}"]


def _is_same(actual, expected):
    if isinstance(actual, bool) != isinstance(expected, bool):
        return False
    if not all(isinstance(number, int | float) for number in (actual, expected)):
        return actual == expected
    if all(number == int(number) and abs(number) < 2**53 for number in (actual, expected)):
        return actual == expected
    return math.isclose(actual, expected, rel_tol=1e-9, abs_tol=1e-6)
