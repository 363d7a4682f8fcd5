"""Configs as people save them."""

import json
from pathlib import Path

import pytest

from tests.support.configs import load
from transformd.config import documents
from transformd.config.files import read
from transformd.errors import Invalid

TEXT = """\
id: daily
description: Café 😀
source:
  table: sales
pivot:
  group_by:
    shop: {terms: {field: shop}}
"""
DATA = {
    "id": "daily",
    "description": "Café 😀",
    "source": {"table": "sales"},
    "pivot": {"group_by": {"shop": {"terms": {"field": "shop"}}}},
}
ANCHORED = """\
x-first: &first {table: sales}
x-second: &second {table: other}
x-base: &base {id: base, description: Café 😀}
<<: *base
id: daily
source: {<<: [*first, *second]}
pivot: {group_by: {&name shop: {terms: {field: *name}}}}
"""
SAME = {
    "bom.yaml": TEXT.encode("utf-8-sig"),
    "utf16.yaml": TEXT.encode("utf-16"),
    "crlf.yml": TEXT.replace("\n", "\r\n"),
    "markers.YAML": f"%YAML 1.2\n---\n{TEXT}...\n---\n# nothing more\n",
    "anchors.yaml": ANCHORED,
    "daily.yaml": TEXT.removeprefix("id: daily\n"),
    "compact.json": json.dumps(DATA, separators=(",", ":")),
    "tabs.json": json.dumps({"$schema": "transform.schema.json", **DATA}, indent="\t"),
    "listed.json": json.dumps([DATA], ensure_ascii=False).encode("utf-8-sig"),
}
BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 30))
MERGES = "a0: &a0 {}\n" + "".join(
    f"a{n}: &a{n} {{<<: [{f'*a{n - 1},' * 9}]}}\n" for n in range(1, 30)
)
REFUSED = {
    "empty": ("# nothing\n", "transformd init"),
    "scalar": ("daily", "keys and values"),
    "latin-1": ("id: a\ndescription: Café".encode("latin-1"), ":2: this is not UTF-8"),
    "huge": ("#" * (documents.MOST_BYTES + 1), "over 256 KiB"),
    "deep": ("[" * 100_000, "levels deep"),
    "loop": ("a: &a [*a]", "holds itself"),
    "merge loop": ("a: &a {<<: *a}", "holds itself"),
    "aliases": (BOMB, "expand to too much"),
    "merges": (MERGES, "expand to too much"),
    "long aliases": (f"a: &a {'x' * 30_000}\nb: [{'*a,' * 100}]", "expand to too much"),
    "no anchor": ("a: *b", "names no anchor"),
    "tag": ("id: !!python/name:os.system ''", "starts a tag"),
    "version": ("%YAML 1.9\n---\nid: a", "%YAML"),
    "escape": ('where: "a ~ \\d"', "use single quotes"),
    "past Unicode": ('id: "\\UFFFFFFFF"', "escape"),
    "surrogate": ('id: "\\ud83d"', "half a character"),
    "nul": ('id: "\\0"', "NUL"),
    "curly quotes": ("id: \u201cdaily\u201d", "straight"),
    "no-break space": ("source:\n\u00a0\u00a0table: sales", "plain spaces"),
    "no-break space after a key": ("source:\u00a0\n  table: sales", ":1: there is a no-break"),
    "fence": (f"```yaml\n{TEXT}```", "Markdown fence"),
    "template": ("id: {{ name }}", "in quotes"),
    "at sign": ("field: @timestamp", "in quotes"),
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(name)


def refusal(content, name="a.yaml"):
    with pytest.raises(Invalid) as caught:
        load([saved(name, content)])
    return str(caught.value)


def ids(loaded):
    return [file.config.id for file in loaded.files]


@pytest.mark.parametrize("name", SAME)
def test_forms_of_one_config(name):
    saved(name, SAME[name])
    (file,) = load([Path()])
    assert file.config.written() == DATA


@pytest.mark.parametrize(
    "text", ["no", "On", "+01:00", "+0100", "1:30", "02134", "2024_01", "2024-03-01", "0x1F", "="]
)
def test_text_stays_as_written(text):
    (document,) = documents.parse(Path("a.yaml"), f"{text}: {text}".encode())
    assert document.data == {text: text}


def test_numbers_booleans_and_null():
    (document,) = documents.parse(
        Path("a.yaml"), b"7: [0, -12, 1.5, 1e3, .5, True, ~, '1', !!str 2]"
    )
    assert repr(document.data) == "{'7': [0, -12, 1.5, 1000.0, 0.5, True, None, '1', '2']}"


@pytest.mark.parametrize("kind", REFUSED)
def test_refusals(kind):
    content, cure = REFUSED[kind]
    assert cure in refusal(content)


@pytest.mark.parametrize(
    "line",
    [
        "url: postgresql://app:hunter2@db/x: y",
        "url: 'postgresql://app:hunter2@db/x",
        "url:postgresql://app:hunter2@db/x",
        "{url:postgresql://app:hunter2@db/x}",
        "{url: postgresql://app:a,hunter2@db/x}",
        "url: [postgresql://app:hunter2@db/x]",
        "url: *hunter2",
        "\turl: host=db password=hunter2",
        "{url: host=db, password=hunter2}",
        "password: hunter2",
        "time_zone: postgresql://app:hunter2@db/x",
    ],
)
def test_no_password_is_echoed(line):
    assert "hunter2" not in refusal(TEXT.replace("table: sales", line))


def test_json_faults_have_lines():
    text = json.dumps(DATA, indent=2)
    assert refusal(text.replace('"table"', '"tabel"'), "a.json").startswith(
        "a.json:5: source.tabel"
    )
    assert refusal(text.replace("},", "}"), "a.json").startswith("a.json:7: this is not JSON")
    assert '"id" is given twice' in refusal(text.replace('"description"', '"id"'), "a.json")


def test_a_later_error_gets_its_line():
    other = TEXT.replace("daily", "other")
    _, file = load([saved("a.yaml", f"{TEXT}---\n{other}  aggs:\n    n: {{sum: {{field: x}}}}\n")])
    with pytest.raises(Invalid) as caught, file.locating_errors():
        raise Invalid("no such column", "pivot", "aggregations", "n", "sum", "script")
    assert str(caught.value) == "a.yaml:17: pivot.aggs.n.sum.script: no such column"


def test_one_bad_file_or_document_never_stops_the_others():
    saved("a.yaml", "id: unclosed\nsource: {")
    saved("b.yaml", f"id: misspelled\nsorce: x\n---\n{TEXT}")
    saved("c d.yaml", TEXT.removeprefix("id: daily\n"))
    Path("e.yaml").symlink_to("gone")
    loaded = read([Path(), Path("b.yaml")])
    assert ids(loaded) == ["daily"]
    assert [i for fault in loaded.faults for i in fault.ids] == [
        "unclosed",
        "misspelled",
        "c d",
        "e",
    ]
    assert "it is the file's name" in str(loaded.faults[2].error)


def test_a_folder_skips_what_is_no_config():
    Path("old.yaml").mkdir()
    for name in (
        ".#a.yaml",
        ".a.yaml.swp",
        "a.yaml~",
        "#a.yaml#",
        "a.schema.json",
        "old.yaml/b.yml",
    ):
        saved(name, "{")
    with pytest.raises(Invalid, match=r"has no \.yaml"):
        load([Path()])
    saved("a.yaml", TEXT)
    assert len(load([Path()])) == 1


def test_a_copy_does_not_displace_its_original():
    saved("daily.yaml", TEXT)
    saved("daily copy.yaml", TEXT)
    saved("a.yaml", TEXT.replace("id: daily", "id: a\ndest: {table: daily}"))
    loaded = read([Path()])
    assert [file.path.name for file in loaded.files] == ["daily.yaml"]
    assert [(fault.ids, str(fault.error).split(";")[0]) for fault in loaded.faults] == [
        ((), 'daily copy.yaml:1: id: the id "daily" is already taken by daily.yaml:1'),
        (("a",), 'a.yaml:2: dest.table: the destination "daily" is already taken by daily.yaml:1'),
    ]


@pytest.mark.parametrize("slip", ["pivot: [", "frequncy: 1s"])
@pytest.mark.parametrize(("original", "copy"), [("daily", "backup"), ("sales", "sales.old")])
def test_nor_does_it_while_the_original_is_bad(original, copy, slip):
    for bad, good, running in [(original, copy, []), (copy, original, ["daily"])]:
        saved(f"{bad}.yaml", TEXT + slip)
        saved(f"{good}.yaml", TEXT)
        assert ids(read([Path()])) == running


def test_parents_come_first_and_cycles_are_refused():
    for name, parent in {"a": "b", "b": "daily", "p": "q", "q": "p", "s": "s"}.items():
        saved(
            f"{name}.yaml",
            TEXT.replace("daily", name).replace("table: sales", f"transform: {parent}"),
        )
    saved("daily.yaml", TEXT)
    loaded = read([Path()])
    assert ids(loaded) == ["daily", "b", "a"]
    assert [i for fault in loaded.faults for i in fault.ids] == ["p", "q", "s"]
    assert "cycle (p -> q -> p)" in str(loaded.faults[0].error)
