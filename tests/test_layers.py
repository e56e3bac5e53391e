import ast
from pathlib import Path

import factfold

PACKAGE = Path(factfold.__file__).parent
# Each may import only from the lines before its own.
LAYERS = [
    "errors names bundled schema",
    "times sealing sample",
    "config storage workers",
    "extract serve",
    "ingest consolidate",
    "publish",
    "privacy",
    "pipeline evidence",
    "people propose evaluate explanation",
    "orchestration",
    "cli",
    "__init__ __main__",
]
LEVELS = {name: level for level, names in enumerate(LAYERS) for name in names.split()}


def imported_parts(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("factfold"):
            yield from node.module.split(".")[1:2] or (alias.name for alias in node.names)


def test_imports_run_one_way():
    imports = {
        (file.relative_to(PACKAGE).parts[0].removesuffix(".py"), part)
        for file in PACKAGE.rglob("*.py")
        for part in imported_parts(file)
    }

    assert len(imports) > 50
    assert [(user, used) for user, used in imports if user != used and LEVELS[used] >= LEVELS[user]] == []
