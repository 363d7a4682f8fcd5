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
from transformd.cli.drafting.elasticsearch import console, opensearch, relative_dates
from transformd.cli.drafting.elasticsearch.keywords import Keywords
from transformd.cli.drafting.elasticsearch.runtime_fields import RuntimeFields
from transformd.cli.shared.terminal import printable
from transformd.config import documents
from transformd.config.models import TransformConfig
from transformd.errors import Invalid, Location
from transformd.options import validate

_BOOKKEEPING = re.compile(r"version|create_time(_string)?|authorization|headers|_meta")
_QUOTED_VALUE = re.compile(r"-?(0|[1-9][0-9]{0,18})(\.[0-9]+)?|true|false")
_OF_TIERS = re.compile(r'\{"terms?": \{"_tier":')
_OF_ROLLUP_JOBS = {"rollup_index", "jobs", "rollup", "rollups", "dimensions"}
_EXPORT = "save the answer to GET _transform, or in OpenSearch to GET _plugins/_transform"
_UNWRITTEN = (
    'the runtime field "{}" can\'t be written as one expression where it is used; compute it with '
    '"sql", or in a view'
)
_DROPS_MISSING = ("terms", "histogram", "date_histogram", "geotile_grid")
_CURES = {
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
    changes: list[str] = field(default_factory=list)
    """What is written in another way, and gives the same rows."""

    def to_yaml(self) -> str:
        yaml, text = YAML(typ="safe", pure=True), StringIO()
        yaml.representer.sort_base_mapping_type_on_output = False
        yaml.width = 100
        yaml.dump(self.config, text)
        remarks = [line for remark in self._remarks() for line in _wrapped(remark)]
        return "\n".join([*remarks, text.getvalue()])

    def _remarks(self) -> Iterator[str]:
        yield (
            "From an exported transform. Its defaults are written out where transformd's "
            'differ, so that the numbers stay the same. Check it with "transformd plan".'
        )
        if "retention" in self.config["source"]:
            yield (
                'With "retention: forever", rows deleted from the source leave the rollup too, '
                "unlike in Elasticsearch. If you purge old rows, write their age, such as 90d."
            )
        if self.config.get("sync", {}).get("capture") == "triggers":
            yield (
                '"capture: triggers" follows every change, as OpenSearch does. It needs the '
                'table\'s owner; "poll" needs only to read.'
            )
        elif "sync" in self.config:
            yield (
                '"capture: poll" finds late rows, updates and deletes in time. With "triggers", '
                "each is in the next checkpoint."
            )
        yield from self.changes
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
        raise documents.fault(path, 1, f"this holds no transform; {_EXPORT}")
    return found


def _transform_in(exported: Any, notes: list[str]) -> dict[str, Any]:
    match exported:
        case {"transform": {"source_index": str(), "groups": [_, *_]}}:
            return opensearch.as_elasticsearch(exported, notes)
        case {"source_index": str(), "groups": [_, *_]}:
            return opensearch.as_elasticsearch({"transform": exported}, notes)
        case {"source": {"index": str() | [str(), *_]}} if {"pivot", "latest"} & set(exported):
            return dict(exported)
        case dict() if _OF_ROLLUP_JOBS & set(exported):
            raise Invalid(
                "this is a rollup job, and only transforms are converted; start from "
                '"transformd init TABLE", and write the job\'s groups under "pivot.group_by" and '
                'its metrics under "pivot.aggregations"'
            )
    raise Invalid(
        'this is not a transform, which has "source.index" and "pivot" or "latest", or in '
        f'OpenSearch "source_index" and "groups"; {_EXPORT}'
    )


def _convert(exported: Any, default_id: str) -> Conversion:
    result = Conversion()
    config, notes = result.config, result.notes
    exported = _given(_transform_in(exported, notes))
    rest = {key: value for key, value in exported.items() if not _BOOKKEEPING.fullmatch(key)}
    keywords = Keywords(exported)
    name = rest.pop("id", rest.pop("transform_id", default_id))
    config["id"] = re.sub(r"[^\w.-]+", "_", str(name)).strip("_.-")[:63]
    _move(rest, config, keywords, "description")
    source, dest, settings = (_section(rest, key) for key in ("source", "dest", "settings"))
    config["source"] = {"table": _table(source.pop("index"), "source.index", notes)}
    query = source.pop("query", None)
    if query is not None and not (isinstance(query, dict) and list(query) == ["match_all"]):
        config["source"]["query"] = keywords.plain(query, in_query=True)
        _without_tiers(config["source"]["query"], notes)
    if "index" in dest:
        config["dest"] = {"table": _table(dest.pop("index"), "dest.index", notes)}
    config["frequency"] = rest.pop("frequency", "1m")
    if sync := _section(rest, "sync"):
        config["sync"] = {"capture": sync.get("capture", "poll")}
        if time := _section(sync, "time"):
            config["sync"]["time"] = time if "capture" in sync else {"delay": "60s", **time}
    aligned = settings.pop("align_checkpoints", "capture" not in sync)
    pivot = _section(rest, "pivot")
    if pivot:
        _pivot(pivot, config, keywords, aligned)
    _move(rest, config, keywords, "latest", "retention_policy")
    names = dict(config.get("pivot", {}).get("aggregations", {}))
    _write_out_runtime_fields(result, keywords.plain(_section(source, "runtime_mappings")))
    _fit_columns(result)
    result.changes += relative_dates.pin(config) if "sync" in config else ()
    notes += [
        f'the match of "{name}", which is taken to be a keyword and compared whole; if it is '
        "analysed text, write a wildcard"
        for name in keywords.assumed
    ]
    left = {"": rest, "source.": source, "dest.": dest, "settings.": settings, "pivot.": pivot}
    for name in (prefix + key for prefix, section in left.items() for key in section):
        notes.append(f"{name}; {_CURES.get(name, 'transformd has no such setting')}")
    _check(result, names)
    return result


def _section(parent: dict[str, Any], key: str) -> dict[str, Any]:
    section = parent.pop(key, None) or {}
    if not isinstance(section, dict):
        raise Invalid("expected keys and values here; export the transform again", key)
    return _given(section)


def _given(section: dict[str, Any]) -> dict[str, Any]:
    """To Elasticsearch, null is the default."""
    return {key: value for key, value in section.items() if value is not None}


def _move(source: dict[str, Any], target: dict[str, Any], keywords: Keywords, *keys: str) -> None:
    target |= keywords.plain({key: source.pop(key) for key in keys if key in source})


def _table(index: Any, key: str, notes: list[str]) -> str:
    names = ",".join(map(str, index)) if isinstance(index, list) else str(index)
    table = re.sub(r"\W+", "_", names.split(",")[0]).strip("_")[:63] or "my_table"
    if table != names:
        notes.append(f'{key} "{names}"; the table is taken to be "{table}", so check that')
    return table


def _pivot(
    pivot: dict[str, Any], config: dict[str, Any], keywords: Keywords, aligned: object
) -> None:
    groups = keywords.plain(_section(pivot, "group_by"))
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
        follows_buckets = config["sync"].get("time", {}).get("field", "") in bucket_fields
        config["settings"] = {"align_checkpoints": aligned and follows_buckets}
    metrics = _section(pivot, "aggs") | _section(pivot, "aggregations")
    config["pivot"] = {"group_by": groups, "aggregations": keywords.plain(metrics)}


def _without_tiers(query: Any, notes: list[str]) -> None:
    """Elastic's own transforms skip slow storage, which PostgreSQL does not have."""
    for clause in relative_dates.required_clauses(query):
        excluded = relative_dates.listed(clause, "must_not")
        kept = [one for one in excluded if not _OF_TIERS.match(json.dumps(one))]
        if kept != excluded:
            clause["bool"]["must_not"] = kept
            notes.append("the filter on _tier; rows of every age are read")


def _write_out_runtime_fields(result: Conversion, mappings: dict[str, Any]) -> None:
    """One that is left must stop the config, or a column of its name would be read instead."""
    config, fields = result.config, RuntimeFields(mappings)
    config |= {key: fields.written_out(config[key]) for key in ("source", "pivot") if key in config}
    metrics = config.get("pivot", {}).get("aggregations", {})
    for name, entry in list(metrics.items()):
        if used := fields.used_by(entry):
            del metrics[name]
            result.notes.append(
                f'the aggregation "{name}", which is left out: {_UNWRITTEN.format(used[0])}'
            )
    if used := fields.used_by({k: v for k, v in config.items() if k != "retention_policy"}):
        config["source"]["runtime_mappings"] = {name: mappings[name] for name in used}
        result.notes += [_UNWRITTEN.format(name) for name in used]


def _fit_columns(result: Conversion) -> None:
    """An index takes a field of any name, and a policy on a field that it lacks. A table does not."""
    config = result.config
    if "pivot" not in config:
        return
    groups, metrics = config["pivot"]["group_by"], config["pivot"]["aggregations"]
    if "doc_count" in metrics and '"buckets_path"' not in json.dumps(metrics):
        metrics["doc_count_2"] = metrics.pop("doc_count")
        result.notes.append('the name "doc_count", which counts the rows; it is now "doc_count_2"')
    match config.get("retention_policy"):
        case {"time": {"field": str() as name}} if not any(map(name.startswith, groups | metrics)):
            del config["retention_policy"]
            result.notes.append(f'retention_policy, since the pivot has no "{name}" to go by')


def _check(result: Conversion, names: dict[str, Any]) -> None:
    """An aggregation that can't run is left out. Anything else stays, since all numbers rest on it."""
    config = result.config
    if "sync" in config and re.search(r"'now([-+/|][^']*)?'", str(config["source"].get("query"))):
        result.notes.append(
            '"now" in source.query, since rows would have to leave their groups as time passes; '
            'add a date_histogram of that field and sum its buckets, or remove "sync" and have '
            'cron call "transformd run --once" (mend this before it can run)'
        )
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
    *parents, value = documents.along(config, location)
    is_reached = parents and len(parents) == len(location)
    if not (is_reached and isinstance(value, str) and _QUOTED_VALUE.fullmatch(value)):
        return False
    parents[-1][location[-1]] = json.loads(value)
    return True


def _wrapped(remark: str) -> list[str]:
    return textwrap.wrap(printable(remark), 100, initial_indent="# ", subsequent_indent="#   ")
