"""PostgreSQL compares text whole, as Elasticsearch does in a keyword field."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

_MULTI_FIELD = re.compile(r"\.keyword$")
_MULTI_FIELD_IN_SCRIPT = re.compile(r"""(doc\[['"][^'"]+)\.keyword(?=['"]\])""")
# In the Elastic Common Schema, all other strings are keywords.
_ANALYSED = re.compile(r"(.*\.)?message|.*\.text")
_FIELD_OPTIONS = ("field", "unique_key", "sort")
_WITHOUT_EFFECT = """
    operator boost _name lenient slop zero_terms_query prefix_length max_expansions
    fuzzy_transpositions auto_generate_synonyms_phrase_query
"""


@dataclass
class Keywords:
    """An export has no mapping, so which fields are keywords is told from how it uses them."""

    exported: Any
    assumed: list[str] = field(default_factory=list)
    """Those that a match was taken to compare whole, with nothing to prove it."""

    def plain(self, data: Any, key: str = "", *, in_query: bool = False) -> Any:
        """Without `.keyword`, and with a term for each match of a keyword."""
        if isinstance(data, list):
            return [self.plain(item, key, in_query=in_query) for item in data]
        if isinstance(data, dict):
            in_query |= key in ("filter", "filters", "sort")
            data = self._as_term(data) if in_query else data
            return {
                _MULTI_FIELD.sub("", name) if in_query else name: self.plain(
                    value, name, in_query=in_query
                )
                for name, value in data.items()
            }
        if isinstance(data, str) and key in _FIELD_OPTIONS:
            return _MULTI_FIELD.sub("", data)
        if isinstance(data, str) and key in ("script", "source", "inline"):
            return _MULTI_FIELD_IN_SCRIPT.sub(r"\1", data)
        return data

    def _as_term(self, query: dict[str, Any]) -> dict[str, Any]:
        """Kibana writes its filters as matches."""
        match list(query.items()):
            case [("match" | "match_phrase" as kind, dict() as options)] if len(options) == 1:
                ((name, value),) = options.items()
                if isinstance(value, dict) and set(value) <= {"query", *_WITHOUT_EFFECT.split()}:
                    value = value.get("query")
                is_text = isinstance(value, str)
                if isinstance(value, int | float) or (
                    is_text and self._is_whole(kind, name, value)
                ):
                    return {"term": {name: value}}
        return query

    def _is_whole(self, kind: str, name: str, text: str) -> bool:
        """Analysed text can't be aggregated or sorted, and is what has a `.keyword` beside it."""
        if _MULTI_FIELD.search(name) or name in _field_names(self.exported):
            return True
        seeks_words = kind == "match" and len(text.split()) > 1
        if seeks_words or _ANALYSED.fullmatch(name) or f"{name}.keyword" in str(self.exported):
            return False
        self.assumed += [name] if name not in self.assumed else []
        return True


def _field_names(data: Any, key: str = "") -> Iterator[str]:
    """Of those that are aggregated or sorted, and of runtime fields."""
    if isinstance(data, str) and key in _FIELD_OPTIONS:
        yield data
    elif isinstance(data, list):
        for item in data:
            yield from _field_names(item, key)
    elif isinstance(data, dict) and key == "runtime_mappings":
        yield from data
    elif isinstance(data, dict) and key != "exists":
        for name, value in data.items():
            yield from _field_names(value, name)
