"""Likely mistakes. Each gets one line with its place and its cure, and nothing is created."""

import io

import pytest

IN_A_CONFIG = [
    ("table: sales", "table: sale", 3, 'did you mean "sales"?'),
    ("field: price", "field: prize", 13, 'did you mean "price"?'),
    ("field: price", "field: note", 13, "number"),
    ("{sum:", "{summ:", 13, 'did you mean "sum"?'),
    ("{sum: {field: price}}", "{sum: price}", 13, "{field: ...}"),
    ("{sum:", "{count:", 13, 'write "value_count"'),
    ("{sum:", "{count_distinct:", 13, 'write "cardinality"'),
    ("{sum:", "{MEDIAN:", 13, "percents: [50]"),
    ("{sum:", "{rate:", 13, 'write "bucket_script"'),
    ("{sum:", "{last:", 13, 'write "top_metrics"'),
    ("field: price", "sql: lag(price) OVER ()", 13, "can't hold a window function"),
    ("field: price", "sql: max(price)", 13, "give only its argument"),
    ("field: price", "sql: 'unnest(ARRAY[price])'", 13, "ARRAY(SELECT"),
    ("time: {field: at,", "time: {field: note.at,", 6, "a path inside a column"),
    ("total:", "shop:", 13, "rename one"),
    ("  aggregations:\n    total: {sum: {field: price", "  aggs:\n    t: {sum: {field: p", 13, "aggs.t"),
    ("group_by:", "groupby:", 9, 'did you mean "group_by"?'),
    ("  group_by:", "  terms:", 9, "group_by"),
    ("{terms:", "{avg:", 11, "use terms"),
    ("  retention: forever\n", "", 2, 'add "retention: 90d"'),
    ("  retention: forever", "retention: forever", 4, 'belongs under "source"'),
    ("retention: forever", "retention: 90", 4, "write 90s, 90m, 90h or 90d"),
    ("retention: forever", "retention: 1m", 4, "keep the rows longer"),
    ("table: sales", "index: sales", 3, "init --from-elasticsearch"),
    ("time: {field: at,", "time: {field: shop,", 6, "timestamp"),
    ("  time: {field: at, delay: 1s}\n", "", 5, 'add it, or use "capture: triggers"'),
    ("capture: poll", "capture: trigger", 7, 'did you mean "triggers"?'),
    ("capture: poll", "delay: 5s", 7, 'belongs under "sync.time"'),
    ("America/New_York", "New_York", 10, 'did you mean "America/New_York"?'),
    ("calendar_interval: 1d", "fixed_interval: 1M", 10, "write calendar_interval"),
    ("forever", "forever\n  where: at > now() - interval '1 day'", 5, '"source.start"'),
    ("forever", "forever\n  where: prize > 0", 5, '"sales.price"'),
    ("forever", "forever\n  start: 20240201", 5, "a date such as"),
    ("forever", "forever\n  start: 2024", 5, "a date such as"),
    ("forever", "forever\n  url: ${SALES_DATABASE}", 5, "set it"),
    ("id: daily", "id: daily\ndest: {table: sales}", 2, "name another table"),
    ("id: daily", "id: daily\ndest: {table: stats.daily}", 2, "create it"),
    ("id: daily", "id: daily\nsettings: {align_checkpoints: yes}", 2, "true or false"),
    ("  table: sales", "\ttable: sales", 3, "use spaces"),
    ("    total:", "    shop: {sum: {field: price}}\n    shop:", 14, "first on line 13; keep one"),
    ("{field: shop}}", "{field: shop}", 11, "is not closed"),
]  # fmt: skip
IN_A_CALL = [
    (["plan", "dayly.yaml"], "check the path"),
    (["init"], '"transformd init TABLE"'),
    (["init", "sails"], 'did you mean "sales"?'),
    (["init", "sales", "--database", "postgres//app:hunter2@db/x"], "write postgresql://"),
    (["verify", "dayly"], 'did you mean "daily"?'),
    (["verify", "daily.yaml"], 'did you mean "daily"?'),
    (["preview", "daily.yaml", "--id", "dayly"], 'did you mean "daily"?'),
    (["refresh", "daily", "--from", "01/02/2024"], "2024-03-01"),
    (["refresh", "daily", "--from", "2024-02-01", "--to", "2024-01-01"], "earlier than --to"),
    (["refresh", "daily", "--from", "20240201", "--force"], "a date such as"),
    (["refresh", "daily", "--from", "1706745600", "--force"], "a date such as"),
    (["plan", "postgresql://app:hunter2@db/x"], 'write "--database"'),
    (["status", "daily", "postgres://app:hunter2@db/x"], 'write "--database"'),
    (["seal", "daily", "--before", "now+1M"], "the latest that can be sealed"),
    (["erase", "daily", "--key", "shop"], "NAME=VALUE"),
    (["erase", "daily", "--key", "shops=a"], 'did you mean "shop"?'),
    (["erase", "daily", "--key", "shop=a", "--key", "shop=b"], "one group at a time"),
]


@pytest.mark.parametrize("command", [["plan"], ["preview"], ["run", "--once"]], ids=" ".join)
def test_mistakes_in_a_config(cli, daily, catalog, subtests, command):
    before = catalog()
    for old, new, line, cure in IN_A_CONFIG:
        with subtests.test(new):
            result = cli(*command, daily(old, new))
            assert result.status == 2
            (message,) = result.err.splitlines()
            assert message.startswith(f"daily.yaml:{line}: ")
            assert cure in message
    assert catalog() == before


def test_mistakes_in_a_call(cli, daily, subtests):
    cli("run", daily(), "--once").ok()
    for arguments, cure in IN_A_CALL:
        with subtests.test(" ".join(arguments)):
            result = cli(*arguments)
            assert result.status == 2
            (message,) = result.err.splitlines()
            assert cure in message
            assert "hunter2" not in message


def test_a_long_search_on_standard_input_is_not_cut_short(cli, daily, monkeypatch):
    body = b"query:\n  terms:\n    shop:\n" + (b"    - " + b"x" * 1000 + b"\n") * 300
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(body + b"    - shop 1\n")))
    result = cli("search", "--table", "sales")
    assert (result.status, "over 256 KiB" in result.err) == (2, True)
