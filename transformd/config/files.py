"""Reading transforms from YAML and JSON files, and pointing at the line of a fault."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from transformd.config.models import TransformConfig
from transformd.errors import Invalid
from transformd.options import validate


@dataclass(frozen=True)
class ConfigFile:
    """One transform, and where it was written."""

    config: TransformConfig
    path: Path

    @contextmanager
    def locating_errors(self) -> Iterator[None]:
        """Give any `Invalid` from this block its file and line."""
        try:
            yield
        except Invalid as error:
            error.origin = str(self.path)
            raise


def load(paths: Iterable[Path]) -> list[ConfigFile]:
    return [
        ConfigFile(validate(TransformConfig, {"id": path.stem, **document}), path)
        for path in paths
        for document in _documents(path)
    ]


def _documents(path: Path) -> list[Any]:
    return list(YAML(typ="safe", pure=True).load_all(path))
