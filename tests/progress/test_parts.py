import ast
from dataclasses import fields

from tests.support.commands import ROOT
from transformd.progress.parts import Progress

PARTS = {part.name: {each.name for each in fields(part.type)} for part in fields(Progress)}


def assigned_fields(source):
    """Those that are set on something that is named like their part."""
    return [
        ast.unparse(node)
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if node.attr in PARTS.get(ast.unparse(node.value).rpartition(".")[2], ())
    ]


def test_only_a_part_changes_its_fields():
    assert assigned_fields("tx.progress.brake.held |= more") == ["tx.progress.brake.held"]
    modules = (ROOT / "transformd").rglob("*.py")
    assert [name for module in modules for name in assigned_fields(module.read_text())] == []
