"""Choosing definitions by minimum cut, after Barzilay and Lapata (2005).

    E(S) = Σ over m in S of (b − mean over core c of J(c, m)) + λ · Σ over i in S, j not in S of link(i, j)

The mean weights each core message by its feature's strength. Unweighted, all definitions would tie,
and the cut would take all of them or none.
"""

from itertools import combinations

import networkx as nx
import numpy as np
from networkx.algorithms.flow import edmonds_karp

from explainee.narrative.messages import Message, jaccard

COST = 0.07
"""b. A plain definition has J = ½ with its own feature, so that feature needs 14% of the strength."""
COHESION = 0.002
"""λ."""

_UNITS = 2**40  # Flow algorithms are exact only on integers.


def select_definitions(core: list[Message], secondary: list[Message]) -> list[Message]:
    """Return the best definition of the cheapest set. A second one would make the text a lesson."""
    if not secondary:
        return []
    costs, links = energy_terms(core, secondary)
    ranked = sorted(cheapest_subset(costs, links), key=lambda index: (costs[index], index))
    return [secondary[index] for index in ranked[:1]]


def energy_terms(core: list[Message], secondary: list[Message]) -> tuple[np.ndarray, np.ndarray]:
    """The cost of choosing each message, and of choosing only one of each pair."""
    overlaps = [[jaccard(c.entities, message.entities) for c in core] for message in secondary]
    costs = COST - np.average(overlaps, axis=1, weights=[c.strength for c in core])
    types = [message.types for message in secondary]
    return costs, COHESION * np.array([[jaccard(first, second) for second in types] for first in types])


def cheapest_subset(costs: np.ndarray, links: np.ndarray) -> set[int]:
    """The smallest S that minimises Σ costs[i] over i in S, plus Σ links[i, j] over i in S and j outside."""
    graph = nx.DiGraph()
    graph.add_nodes_from(["out", "in"])
    for index, cost in enumerate(costs):
        edge = ("out", index) if cost > 0 else (index, "in")
        graph.add_edge(*edge, capacity=round(abs(cost) * _UNITS))
    for first, second in combinations(range(len(costs)), 2):
        if links[first, second]:
            capacity = round(links[first, second] * _UNITS)
            graph.add_edges_from([(first, second), (second, first)], capacity=capacity)
    # The sink's side of the cut is the smallest one, so a tie leaves a definition out.
    _, (_, chosen) = nx.minimum_cut(graph, "out", "in", flow_func=edmonds_karp)
    return chosen - {"in"}
