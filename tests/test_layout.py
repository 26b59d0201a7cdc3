import ast
from graphlib import TopologicalSorter

from tests.corpora import ROOT

PACKAGE = ROOT / "clustersum"
# A module may import from its own room and from those before it.
ROOMS = """settings text encoding salience selection steps summarizer spark spark.pipeline spark.ml
    spark.stories spark.input spark.output spark.job evaluation report cli""".split()


def imports():
    files = {
        ".".join(file.relative_to(PACKAGE).with_suffix("").parts): file
        for file in PACKAGE.rglob("*.py")
        if not file.name.startswith("__")
    }
    found = {}
    for module, file in files.items():
        nodes = [n for n in ast.walk(ast.parse(file.read_bytes())) if isinstance(n, ast.ImportFrom)]
        names = {n.module for n in nodes} | {f"{n.module}.{a.name}" for n in nodes for a in n.names}
        found[module] = {other for other in files if f"clustersum.{other}" in names}
    return found


def room(module):
    inside = [n for n, name in enumerate(ROOMS) if f"{module}.".startswith(f"{name}.")]
    return max(inside, default=None)


def test_imports_point_up_and_form_no_cycle():
    graph = imports()
    assert len(list(TopologicalSorter(graph).static_order())) == len(graph)
    roomed = [(one, other) for one in graph for other in graph[one] if room(one) is not None]
    assert [(one, other) for one, other in roomed if (room(other) or 0) > room(one)] == []
