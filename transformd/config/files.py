"""Reading transforms from files and folders. One bad file never stops the others."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from transformd.config import documents
from transformd.config.documents import Document
from transformd.config.models import TransformConfig, refuse_vague_date
from transformd.errors import Invalid, at
from transformd.options import validate

_SUFFIXES = (".yaml", ".yml", ".json")
# Hidden files, editors' locks and backups, and the output of `transformd schema`.
_SKIPPED = re.compile(r"[.#~].*|.*\.schema\.json", re.DOTALL)
# Top-level keys for anchors and for editors.
IGNORED_KEYS = r"^(x-|\$schema$)"
_TAKEN = "{} is already taken by {}; give each transform its own"
_ID_LINE = re.compile(r"""^(?:id|- id| *"id"): *["']?([\w.-]+)""", re.MULTILINE)


@dataclass(frozen=True)
class ConfigFile:
    """One transform, and where it was written."""

    config: TransformConfig
    document: Document
    follows: tuple[str, ...] = ()
    """Among the files: the transforms whose destinations its query reads."""

    @property
    def path(self) -> Path:
        return self.document.path

    def locating_errors(self) -> AbstractContextManager[None]:
        """Give any `Invalid` from this block its file and line."""
        return self.document.locating_errors()

    def fault(self, reason: str, *location: str) -> "Fault":
        return Fault(self.document.locate(Invalid(reason, *location)), self.path, (self.config.id,))


@dataclass(frozen=True)
class Fault:
    """A transform, file or folder that can't be used."""

    error: Invalid
    path: Path
    ids: tuple[str, ...] = ()
    """Of the transforms that were meant, as far as that can be told and no good one has them."""


@dataclass
class Loaded:
    files: list[ConfigFile] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)


def read(sources: Sequence[Path | Mapping[str, Any]]) -> Loaded:
    """The good transforms, parents first, and what is wrong with the others."""
    faults: list[Fault] = []
    paths = [source for source in sources if isinstance(source, Path)]
    found = [item for path in _expand(paths, faults) for item in _read_file(path)]
    found += [_from_data(data, n) for n, data in enumerate(sources, 1) if isinstance(data, Mapping)]
    faults += [item for item in found if isinstance(item, Fault)]
    files = _without_usurpers([item for item in found if isinstance(item, ConfigFile)], faults)
    files = _parents_first(_without_clashes(files, faults), faults)
    good = {file.config.id for file in files}
    return Loaded(files, [replace(f, ids=tuple(i for i in f.ids if i not in good)) for f in faults])


def fingerprint(paths: Iterable[Path]) -> list[object]:
    """It changes with the configs and the Python files beside them, also where they are links."""
    found = _expand(paths, [])
    scripts = [
        script for folder in {path.parent for path in found} for script in folder.glob("*.py")
    ]
    prints: list[object] = []
    for path in sorted(found + scripts):
        with suppress(OSError):
            about = path.stat()
            prints.append((path, about.st_ino, about.st_size, about.st_mtime_ns, about.st_ctime_ns))
    return prints


def _from_data(data: Mapping[str, Any], position: int) -> ConfigFile | Fault:
    """For a config that is in no file. Paths in it start from the working folder."""
    document = Document(Path(f"config {position}"), dict(data), {})
    if "id" not in data:
        return Fault(document.locate(Invalid('the key "id" is missing; add it')), document.path)
    return _transform(document)


def _expand(paths: Iterable[Path], faults: list[Fault]) -> list[Path]:
    """Each file once, however often it is named."""
    files: dict[Path, Path] = {}
    for path in paths:
        try:
            members = _members(path) if path.is_dir() else [path]
        except OSError as error:
            members, reason = [], f"{error.strerror}; check the path and its permissions"
        else:
            reason = 'this folder has no .yaml, .yml or .json file; "transformd init" writes one'
        if not members:
            faults.append(Fault(documents.fault(path, None, reason), path))
        for member in members:
            files.setdefault(member.parent.resolve() / member.name, member)
    return list(files.values())


def _members(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in _SUFFIXES
        and not _SKIPPED.fullmatch(path.name)
        and (path.is_file() or not path.exists())  # a broken link is worth a message
    )


def _read_file(path: Path) -> list[ConfigFile | Fault]:
    found: list[ConfigFile | Fault] = []
    content = b""
    try:
        content = documents.read_bytes(path)
        for document in documents.parse(path, content):
            is_list = isinstance(document.data, list)  # JSON has no other way to hold several
            parts = map(document.part, range(len(document.data))) if is_list else [document]
            found += map(_transform, parts)
        if not found:
            raise documents.fault(path, 1, 'this is empty; "transformd init TABLE" writes a config')
    except Invalid as error:
        ids = _ID_LINE.findall(content.decode("utf-8-sig", "replace")) or [path.stem]
        found.append(Fault(error, path, tuple(ids)))
    return found


def _transform(document: Document) -> ConfigFile | Fault:
    data, path, ids = document.data, document.path, []
    if isinstance(data, dict):
        kept = {key: value for key, value in data.items() if not re.match(IGNORED_KEYS, str(key))}
        data = {"id": path.stem, **kept}
        ids = [str(data["id"])] if isinstance(data["id"], str | int) else []
    try:
        config = validate(TransformConfig, data, path.parent)
        with at("source", "start"):  # not in the model, which must go on reading stored configs
            refuse_vague_date(config.source.start or "")
        _ = config.tables  # which parses a query
        return ConfigFile(config, document)
    except Invalid as error:
        if error.location == ("id",) and "id" not in document.data:
            error.reason += '; it is the file\'s name, so add an "id" or rename the file'
        if _is_from_elasticsearch(data):
            error.reason += '; "transformd init --from-elasticsearch FILE" converts such a file'
        return Fault(document.locate(error), path, tuple(ids))


def _is_from_elasticsearch(data: object) -> bool:
    match data:
        case {"source": {"index": _}} | {"transforms": [{"source": {"index": _}}, *_]}:
            return True
    return False


def _without_usurpers(files: list[ConfigFile], faults: list[Fault]) -> list[ConfigFile]:
    """A slip in a file must not hand its transform to an old copy that lies beside it."""
    kept, slips = [], list(faults)
    for file in files:
        name, stem = file.config.id, file.path.stem
        rivals = (
            slip.path for slip in slips if name in slip.ids and slip.path.stem != stem != name
        )
        if original := next((p for p in rivals if p.stem == name or p.stem in stem), None):
            faults.append(file.fault(_TAKEN.format(f'the id "{name}"', original), "id"))
        else:
            kept.append(file)
    return kept


def _without_clashes(files: list[ConfigFile], faults: list[Fault]) -> list[ConfigFile]:
    """Of two with one id or destination the first stays, unless it looks like the other's copy."""
    by_id: dict[str, ConfigFile] = {}
    by_dest: dict[tuple[str | None, str], ConfigFile] = {}
    for file in sorted(files, key=_unlikeness):
        config = file.config
        dest = config.dest.url, config.dest.table or config.id
        if first := by_id.get(config.id):
            what, location = f'the id "{config.id}"', ["id"]
        elif first := by_dest.get(dest):
            what, location = f'the destination "{dest[1]}"', ["dest", "table"]
        else:
            by_id[config.id] = by_dest[dest] = file
            continue
        there = first.fault("", *location).error.origin
        faults.append(file.fault(_TAKEN.format(what, there), *location))
    return [file for file in files if by_id.get(file.config.id) is file]


def _parents_first(files: list[ConfigFile], faults: list[Fault]) -> list[ConfigFile]:
    parents = {file.config.id: file.config.source.transform for file in files}
    depths = {}
    for file in files:
        chain = [file.config.id]
        while (parent := parents.get(chain[-1])) and parent not in chain:
            chain.append(parent)
        if parent:
            cycle = " -> ".join([*chain, parent])
            reason = f'this leads to a cycle ({cycle}); give one of them a "table" as its source'
            faults.append(file.fault(reason, "source", "transform"))
        else:
            depths[file.config.id] = len(chain)
    good = {file.config.id: _following(file, files) for file in files if file.config.id in depths}
    ordered: dict[str, ConfigFile] = {}

    def add(name: str) -> None:
        if file := good.pop(name, None):
            for earlier in (parents[name] or "", *file.follows):
                add(earlier)
            ordered[name] = file

    for name in sorted(good, key=depths.__getitem__):
        add(name)
    return list(ordered.values())


def _following(file: ConfigFile, files: list[ConfigFile]) -> ConfigFile:
    def is_same(name: str, other: str) -> bool:
        """Either may lack its schema."""
        parts = (text.replace('"', "").split(".")[::-1] for text in (name, other))
        return all(ours == theirs for ours, theirs in zip(*parts, strict=False))

    read = file.config.tables if file.config.select else []
    follows = (
        other.id
        for other in (each.config for each in files if read and each is not file)
        if other.dest.url == file.config.source.url
        and any(is_same(name, other.dest.table or other.id) for name in read)
    )
    return replace(file, follows=tuple(follows))


def _unlikeness(file: ConfigFile) -> tuple[bool, bool, int]:
    config = file.config
    name = file.path.stem
    return config.dest.table not in (None, config.id), name != config.id, len(name)
