import ast

import pytest

from support import ROOT

ORDER = [
    "arrays", "text", "documents", "corpus", "data", "lexicon", "features", "layers", "network", "modelfile", "runtime",
    "redaction", "serving", "integrations", "labelling", "models", "config", "training", "evaluation", "export",
    "tuning", "jobs", "cli",
]  # fmt: skip


@pytest.mark.parametrize("part", ORDER)
def test_a_part_imports_only_parts_above_it(part):
    files = list((ROOT / part if part in ("export", "tuning") else ROOT / "kerasner" / part).rglob("*.py"))
    files = [
        file for file in files if file != ROOT / "kerasner/runtime/presidio.py"
    ]  # only a documented path
    imported = {
        f"{getattr(node, 'module', '') or ''}.{name.name}".strip(".").split(".")[1]
        for file in files
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in node.names
        if (getattr(node, "module", None) or name.name).startswith("kerasner")
    }
    assert files
    assert not imported & {*ORDER[ORDER.index(part) + 1 :], *(["export"] if part == "tuning" else [])}
