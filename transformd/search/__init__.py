"""An Elasticsearch search body in, and its response out."""

from transformd.search.table import search_table
from transformd.search.transform import search_transform

__all__ = ["search_table", "search_transform"]
