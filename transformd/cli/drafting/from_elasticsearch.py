"""A config from an Elasticsearch transform, with the same numbers, and notes on what is left out."""

import json
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from transformd.aggregations.buckets.paths import first_name
from transformd.aggregations.core.base import Pipeline
from transformd.cli.drafting import console
from transformd.cli.shared.terminal import printable
from transformd.config import documents
from transformd.config.models import TransformConfig
from transformd.errors import Invalid, Location
from transformd.options import validate

_BOOKKEEPING = re.compile(r"version|create_time(_string)?|authorization|headers|_meta")
_QUOTED_VALUE = re.compile(r"-?(0|[1-9][0-9]{0,18})(\.[0-9]+)?|true|false")
_MULTI_FIELD = re.compile(r"\.keyword$")
_MULTI_FIELD_IN_SCRIPT = re.compile(r"""(doc\[['"][^'"]+)\.keyword(?=['"]\])""")
_DROPS_MISSING = ("terms", "histogram", "date_histogram", "geotile_grid")
_CURES = {
    "source.runtime_mappings": 'give the aggregations that use them a "script" or "sql" instead',
    "dest.pipeline": "put a view over the destination instead",
    "dest.aliases": "create views instead",
    "settings.docs_per_second": '"settings.max_load" limits the load instead',
    "settings.max_page_search_size": "transformd sizes its own pages",
    "pivot.max_page_search_size": "transformd sizes its own pages",
}


@dataclass
class Conversion:
    config: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What could not be carried over as it was."""

    def to_yaml(self) -> str:
        yaml, text = YAML(typ="safe", pure=True), StringIO()
        yaml.representer.sort_base_mapping_type_on_output = False
        yaml.width = 100
        yaml.dump(self.config, text)
        remarks = [line for remark in self._remarks() for line in _wrapped(remark)]
        return "\n".join([*remarks, text.getvalue()])

    def _remarks(self) -> Iterator[str]:
        yield (
            "From an Elasticsearch transform. Its defaults are written out where transformd's "
            'differ, so that the numbers stay the same. Check it with "transformd plan".'
        )
        if "retention" in self.config["source"]:
            yield (
                'With "retention: forever", rows deleted from the source leave the rollup too, '
                "unlike in Elasticsearch. If you purge old rows, write their age, such as 90d."
            )
        if "sync" in self.config:
            yield (
                '"capture: poll" finds late rows, updates and deletes in time. With "triggers", '
                "each is in the next checkpoint."
            )
        yield from (f"Not carried over: {note}" for note in self.notes)


def convert(path: Path) -> list[Conversion]:
    """From the answer to `GET _transform`, or from the body that creates one."""
    found = []
    for name, document in console.bodies(path):
        data = document.data
        listed = data.get("transforms", [data]) if isinstance(data, dict) else data
        with document.locating_errors():
            found += [
                _convert(one, name) for one in (listed if isinstance(listed, list) else [data])
            ]
    if not found:
        raise documents.fault(path, 1, "this holds no transform; save the answer to GET _transform")
    return found


def _convert(exported: Any, default_id: str) -> Conversion:
    match exported:
        case {"source": {"index": str() | [str(), *_]}} if {"pivot", "latest"} & set(exported):
            rest = {k: v for k, v in _given(exported).items() if not _BOOKKEEPING.fullmatch(k)}
        case _:
            raise Invalid(
                'this is not an Elasticsearch transform, which has "source.index" and "pivot" or '
                '"latest"; save the answer to GET _transform/ID'
            )
    result = Conversion()
    config, notes = result.config, result.notes
    name = rest.pop("id", rest.pop("transform_id", default_id))
    config["id"] = re.sub(r"[^\w.-]+", "_", str(name)).strip("_.-")[:63]
    _move(rest, config, "description")
    source, dest, settings = (_section(rest, key) for key in ("source", "dest", "settings"))
    config["source"] = {"table": _table(source.pop("index"), "source.index", notes)}
    if (query := source.pop("query", None)) not in (None, {"match_all": {}}):
        config["source"]["query"] = _plain_fields(query, in_query=True)
    if "index" in dest:
        config["dest"] = {"table": _table(dest.pop("index"), "dest.index", notes)}
    config["frequency"] = rest.pop("frequency", "1m")
    if sync := _section(rest, "sync"):
        config["sync"] = {"capture": "poll", "time": {"delay": "60s", **_section(sync, "time")}}
    aligned = settings.pop("align_checkpoints", True)
    pivot = _section(rest, "pivot")
    if pivot:
        _pivot(pivot, config, aligned)
    _move(rest, config, "latest", "retention_policy")
    left = {"": rest, "source.": source, "dest.": dest, "settings.": settings, "pivot.": pivot}
    for name in (prefix + key for prefix, section in left.items() for key in section):
        notes.append(f"{name}; {_CURES.get(name, 'transformd has no such setting')}")
    _check(result)
    return result


def _section(parent: dict[str, Any], key: str) -> dict[str, Any]:
    section = parent.pop(key, None) or {}
    if not isinstance(section, dict):
        raise Invalid("expected keys and values here; export the transform again", key)
    return _given(section)


def _given(section: dict[str, Any]) -> dict[str, Any]:
    """To Elasticsearch, null is the default."""
    return {key: value for key, value in section.items() if value is not None}


def _move(source: dict[str, Any], target: dict[str, Any], *keys: str) -> None:
    target |= _plain_fields({key: source.pop(key) for key in keys if key in source})


def _table(index: Any, key: str, notes: list[str]) -> str:
    names = ",".join(map(str, index)) if isinstance(index, list) else str(index)
    table = re.sub(r"\W+", "_", names.split(",")[0]).strip("_")[:63] or "my_table"
    if table != names:
        notes.append(f'{key} "{names}"; the table is taken to be "{table}", so check that')
    return table


def _pivot(pivot: dict[str, Any], config: dict[str, Any], aligned: object) -> None:
    groups = _plain_fields(_section(pivot, "group_by"))
    bucket_fields = []
    for entry in groups.values():
        for kind, options in entry.items() if isinstance(entry, dict) else ():
            if kind in _DROPS_MISSING and isinstance(options, dict):
                options.setdefault("missing_bucket", False)
                bucket_fields += [options.get("field")] if kind == "date_histogram" else []
    if bucket_fields:
        config["source"]["retention"] = "forever"
    if "sync" in config:
        # Elasticsearch aligns only where the sync field is a date_histogram's.
        follows_buckets = config["sync"]["time"].get("field") in bucket_fields
        config["settings"] = {"align_checkpoints": aligned and follows_buckets}
    metrics = _section(pivot, "aggs") | _section(pivot, "aggregations")
    config["pivot"] = {"group_by": groups, "aggregations": _plain_fields(metrics)}


def _plain_fields(data: Any, key: str = "", *, in_query: bool = False) -> Any:
    """Text needs no `.keyword` sub-field in PostgreSQL."""
    if isinstance(data, list):
        return [_plain_fields(item, key, in_query=in_query) for item in data]
    if isinstance(data, dict):
        in_query |= key in ("filter", "filters", "sort")
        data = _as_term(data) if in_query else data
        return {
            _MULTI_FIELD.sub("", name) if in_query else name: _plain_fields(
                value, name, in_query=in_query
            )
            for name, value in data.items()
        }
    if isinstance(data, str) and key in ("field", "unique_key", "sort"):
        return _MULTI_FIELD.sub("", data)
    if isinstance(data, str) and key in ("script", "source", "inline"):
        return _MULTI_FIELD_IN_SCRIPT.sub(r"\1", data)
    return data


def _as_term(query: dict[str, Any]) -> dict[str, Any]:
    """Kibana writes its filters as matches. Of what is not analysed text, a match is a term."""
    match list(query.items()):
        case [("match" | "match_phrase", dict() as options)] if len(options) == 1:
            ((name, value),) = options.items()
            if isinstance(value, dict) and set(value) == {"query"}:
                value = value["query"]
            is_keyword = isinstance(value, str) and _MULTI_FIELD.search(name)
            if is_keyword or isinstance(value, int | float):
                return {"term": {name: value}}
    return query


def _check(result: Conversion) -> None:
    """An aggregation that can't run is left out. Anything else stays, since all numbers rest on it."""
    config = result.config
    if "sync" in config and re.search(r"'now([-+/|][^']*)?'", str(config["source"].get("query"))):
        result.notes.append(
            '"now" in source.query, which a continuous transform refuses; remove it, and use '
            '"source.start" or "retention_policy"'
        )
    names = dict(config.get("pivot", {}).get("aggregations", {}))
    while True:
        try:
            _refuse_painless_programs(config.get("pivot", {}))
            _check_paths(validate(TransformConfig, config), names)
            return
        except Invalid as error:
            match error.location:
                case location if _take_loosely(config, location):
                    pass
                case ("pivot", "aggregations", name, *_):
                    del config["pivot"]["aggregations"][name]
                    result.notes.append(f'the aggregation "{name}", which is left out: {error}')
                case _:
                    result.notes.append(f"{error} (mend this before it can run)")
                    return


def _refuse_painless_programs(pivot: dict[str, Any]) -> None:
    """transformd has a `scripted_metric` too, but would run its text as Python."""
    for name, entry in pivot.get("aggregations", {}).items():
        if '"scripted_metric": {' in json.dumps(entry):
            cure = "its scripts are Painless; write them again in Python"
            raise Invalid(cure, "pivot", "aggregations", name)


def _check_paths(config: TransformConfig, names: dict[str, Any]) -> None:
    """`names` has all the aggregations that were exported."""
    kept = config.pivot.entries if config.pivot else {}
    for name, entry in kept.items():
        for path in entry.options.paths() if isinstance(entry.options, Pipeline) else ():
            if (read := first_name(path, names)) in names and read not in kept:
                raise Invalid(f'it reads "{read}"; mend that first', "pivot", "aggregations", name)


def _take_loosely(config: dict[str, Any], location: Location) -> bool:
    """Elasticsearch takes "10" for a number, as Kibana writes intervals. Gives whether it was one."""
    parent: Any = None
    value: Any = config
    for step in location:
        try:
            parent, value = value, value[step]
        except (LookupError, TypeError):
            return False
    if parent is None or not (isinstance(value, str) and _QUOTED_VALUE.fullmatch(value)):
        return False
    parent[location[-1]] = json.loads(value)
    return True


def _wrapped(remark: str) -> list[str]:
    return textwrap.wrap(printable(remark), 100, initial_indent="# ", subsequent_indent="#   ")
