"""An OpenSearch transform, rewritten in Elasticsearch's shape."""

from typing import Any

from transformd.errors import Invalid

_BOOKKEEPING = """
    transform_id schema_version metadata_id updated_at enabled enabled_at roles user page_size
"""
_RENAMED = {"source_field": "field", "timezone": "time_zone"}
_UNITS = {"minutes": "m", "hours": "h", "days": "d"}


def as_elasticsearch(exported: dict[str, Any], notes: list[str]) -> dict[str, Any]:
    """`exported` has the transform under "transform", and its id beside that if it was stored."""
    given = {key: value for key, value in exported["transform"].items() if value is not None}
    rest = {key: value for key, value in given.items() if key not in _BOOKKEEPING.split()}
    groups = dict(map(_group, rest.pop("groups")))
    result = {
        "id": exported.get("_id", given.get("transform_id")),
        "source": {
            "index": rest.pop("source_index"),
            "query": rest.pop("data_selection_query", None),
        },
        "dest": {"index": rest.pop("target_index", None)},
        "pivot": {"group_by": groups, "aggregations": rest.pop("aggregations", None)},
    }
    schedule = rest.pop("schedule", None)
    if rest.pop("continuous", False):
        # OpenSearch follows every change to a document, and needs no time field for that.
        times = [g["date_histogram"]["field"] for g in groups.values() if "date_histogram" in g]
        result["sync"] = {"capture": "triggers", "time": {"field": times[0]} if times else None}
        result["frequency"] = _frequency(schedule, notes)
    return result | rest


def _group(group: Any) -> tuple[str, dict[str, Any]]:
    match list(group.items()) if isinstance(group, dict) else None:
        case [(kind, {"source_field": str() as field} as given)]:
            options = {_RENAMED.get(k, k): value for k, value in given.items() if value is not None}
            name = str(options.pop("target_field", field))
            return name, {kind: options | {"missing_bucket": True}}
    raise Invalid(
        'each group needs a "source_field"; export the transform again', "transform", "groups"
    )


def _frequency(schedule: Any, notes: list[str]) -> str | None:
    match schedule:
        case {"interval": {"period": period, "unit": str() as unit}} if unit.lower() in _UNITS:
            return f"{period}{_UNITS[unit.lower()]}"
    notes.append('its schedule; set "frequency", or have cron call "transformd run --once"')
    return None
