import ast
import sys
from pathlib import Path

import verify.checker


def test_the_checker_imports_only_itself_flint_and_the_standard_library():
    imported = set()
    for path in Path(verify.checker.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module)
    outside = {name.split(".")[0] for name in imported if not name.startswith("verify.checker")}
    assert outside - sys.stdlib_module_names == {"flint"}
