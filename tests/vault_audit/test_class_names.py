import ast
from collections import Counter
from pathlib import Path

import vault_audit


def test_no_two_classes_of_the_audit_share_a_name():
    names = Counter(
        node.name
        for file in Path(vault_audit.__file__).parent.rglob("*.py")
        for node in ast.parse(file.read_text(encoding="utf-8")).body
        if isinstance(node, ast.ClassDef)
    )
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []
