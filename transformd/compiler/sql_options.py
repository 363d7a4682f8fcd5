"""Finds the user's own SQL in a config or a request."""

from collections.abc import Iterator, Sequence
from typing import Any

from transformd.aggregations import tree
from transformd.config.models import TransformConfig
from transformd.errors import Location

# Options in which a key called "sql" is the user's own word, such as a column's name.
_PLAIN_DATA = (
    "params",
    "meta",
    "labels",
    "term",
    "prefix",
    "wildcard",
    "order",
    "buckets_path",
    "on",
    "constants",
)
OVER_GROUPS = ("aggregate", "bucket_script", "bucket_selector")


def sql_expressions(config: Any, of: Sequence[str] = ()) -> Iterator[tuple[str, Location]]:
    """Each `sql` option in a config or request, with its location. The catalog must type them.

    They are those over one row, or else those `of` some types among `OVER_GROUPS`.
    """
    for text, path in _sql_options(config):
        kind = path[-2] if path[1:] else None
        if kind in of if of else kind not in OVER_GROUPS:
            yield text, path


def sql_texts(config: TransformConfig) -> list[str]:
    """All the SQL in a config."""
    options = (text for text, _ in _sql_options(config.written()))
    return list(filter(None, [config.select, config.source.where, *options]))


def _sql_options(config: Any) -> Iterator[tuple[str, Location]]:
    if isinstance(config, dict):
        for key, value in config.items():
            if key == "sql" and isinstance(value, str):
                yield value, (key,)
            elif key not in _PLAIN_DATA or _is_aggregation(value):
                yield from ((text, (key, *path)) for text, path in _sql_options(value))
    elif isinstance(config, list):
        for index, value in enumerate(config):
            yield from ((text, (index, *path)) for text, path in _sql_options(value))


def _is_aggregation(value: object) -> bool:
    """Users may give an aggregation any name, such as `params`."""
    return isinstance(value, dict) and any(
        key in tree.TYPES and isinstance(options, dict) for key, options in value.items()
    )
