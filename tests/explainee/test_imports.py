"""The library's modules import one another without circles, and load heavy packages only when used."""

import subprocess
import sys
from graphlib import TopologicalSorter

import grimp
import pytest

HEAVY = {"matplotlib", "pandas", "rpy2", "scipy", "sklearn", "spacy", "torch"}


def test_no_module_imports_itself_by_way_of_others():
    """Imports inside functions and for type checkers count, and so does a package's __init__.py."""
    graph = grimp.build_graph("explainee", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    TopologicalSorter(imports).prepare()  # raises CycleError, which names the circle


@pytest.mark.parametrize(
    "module",
    [
        "correction",
        "display",
        "narrative.graphic",
        "perception.columns",
        "perception.power.plan",
        "perception.simulation",
        "analysis.design",
        "power.conditions.assumptions",
        "power.conditions.plan",
        "report",
        "stats.specification",
        "wording",
    ],
)
def test_what_web_pages_use_loads_nothing_heavy(module):
    code = f"import sys, explainee.{module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert HEAVY.isdisjoint(loaded.split())
