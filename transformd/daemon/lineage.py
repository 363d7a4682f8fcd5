"""The order of transforms in chains."""

from collections.abc import Iterable

from transformd.config.files import ConfigFile


def parents_first(files: Iterable[ConfigFile]) -> list[ConfigFile]:
    """Otherwise in the given order. A circle is left for the engine to refuse."""
    by_id = {file.config.id: file for file in files}

    def depth(file: ConfigFile) -> int:
        ancestors: set[str] = set()
        while (parent := file.config.source.transform) in by_id and parent not in ancestors:
            ancestors.add(parent)
            file = by_id[parent]
        return len(ancestors)

    return sorted(by_id.values(), key=depth)
