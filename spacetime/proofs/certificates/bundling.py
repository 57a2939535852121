"""Join the checker's modules into the one file that a certificate ships with."""

import ast
import textwrap
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

from spacetime.proofs import checker

HEAD = '''"""Check a certificate of spacetime:  python check.py certificate.json [INPUT...]

It exits with 0 only if all that it prints holds. With --model FILE, it also compares the rule with
the one in a model's file. Given inputs, such as 3,2,1 for 123, it runs the rule.
It needs Python 3.11 or later, and nothing else.
"""
'''
_TAIL = 'if __name__ == "__main__":\n    sys.exit(main(sys.argv[1:]))\n'


def checker_source() -> str:
    """Return the modules, each after those that it imports, with their docstrings as headings."""
    plain, named = set[str](), defaultdict[str, set[str]](set)
    sections, order = dict[str, str](), TopologicalSorter[str]()
    for path in sorted(Path(checker.__file__).parent.glob("[!_]*.py")):
        source = path.read_text("utf-8")
        tree = ast.parse(source)
        imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
        order.add(path.stem)
        for node in imports:
            if isinstance(node, ast.Import):
                plain.add(ast.unparse(node))
            elif (home := str(node.module)).startswith(checker.__name__):
                order.add(path.stem, home.rpartition(".")[2])
            else:
                named[home] |= set(map(ast.unparse, node.names))
        heading = f"{'-' * 98}\n{ast.get_docstring(tree)}"
        comment = textwrap.indent(heading, "# ", lambda line: True).replace("# \n", "#\n")
        code = "\n".join(source.splitlines()[imports[-1].end_lineno :]).strip()
        sections[path.stem] = f"{comment}\n\n{code}"
    lines = [f"from {home} import {', '.join(sorted(named[home]))}" for home in sorted(named)]
    future, *others = lines  # `__future__` sorts first
    top = "\n".join([HEAD, future, "", *sorted(plain), *others])
    return "\n\n\n".join([top, *map(sections.__getitem__, order.static_order()), _TAIL])
