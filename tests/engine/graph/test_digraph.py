import json

import networkx as nx
import numpy as np
import pytest

from dtengine.edit.changes import counterparts, nearest_counterpart
from dtengine.errors import DataError
from dtengine.graph.digraph import to_networkx
from dtengine.graph.labels import Labels, find_nodes
from dtengine.tree.nodes import Cut
from tests.engine.graph.trees import category, chain, made, number, random_tree, titanic


def test_the_graph_holds_the_tree_in_plain_values():
    graph = to_networkx(titanic(), layout="down")
    assert nx.is_arborescence(graph) and list(nx.dfs_preorder_nodes(graph, 0)) == list(range(11))
    names = ("attribute", "threshold", "prediction", "count")
    assert [graph.nodes[3][name] for name in names] == ["fare", 23.0, "died", 216]
    assert [graph.nodes[2][name] for name in names] == [None, None, "survived", 250]
    assert [graph.edges[edge]["label"] for edge in [(1, 2), (3, 5)]] == ["1st or 2nd", "> 23"]
    assert graph.nodes[0]["pos"][1] > graph.nodes[1]["pos"][1]
    assert json.loads(json.dumps(nx.node_link_data(graph)))["graph"] == {"target": "survived"}


def test_an_unknown_layout_is_refused():
    with pytest.raises(DataError, match="“down” or “right”"):
        to_networkx(titanic(), layout="up")


def test_a_lone_leaf_and_a_very_deep_tree_make_graphs():
    assert len(to_networkx(made([], category("class", "a"), [[3]]), layout="right")) == 1
    assert to_networkx(chain(2000)).edges[3998, 4000]["label"] == "> 1999"


def test_an_edge_lists_only_values_that_can_still_arrive():
    entries = [(0, [[0, 1], [2, 3]]), (0, [[0, 2], [1, 3]]), [1], [1], (1, 5.0), [1], (1, 7.0), [1], [1]]
    tree = made([category("c", *"pqrs"), number("x")], category("class", "a"), entries)
    tree.nodes.saw_missing[[4, 6]] = True
    labels = Labels(tree)
    assert [labels.edge(node) for node in (2, 3, 5, 7)] == ["p", "q", "≤ 5 or missing", "≤ 7"]


def test_edge_categories_equal_those_of_the_whole_path():
    tree = random_tree(301, most_branches=4)
    labels = Labels(tree)
    for node in range(len(tree) - 1, 0, -1):
        own = labels.condition(node)
        (merged,) = [each for each in tree.conditions(node) if each.attribute is own.attribute]
        assert own.codes == merged.codes


def test_nodes_are_found_again_in_a_pruned_tree():
    tree = titanic()
    found = counterparts(tree, tree.pruned(np.arange(11) == 1, Cut.BY_HAND))
    assert found.tolist() == [0, 1, -1, -1, -1, -1, 2, 3, 4, 5, 6]
    assert nearest_counterpart(tree, found, 5) == 1
    assert counterparts(tree, chain(3)).tolist() == [0] + [-1] * 10


@pytest.mark.parametrize(
    ("text", "nodes"),
    [("FARE", [3]), ("3rd", [3]), ("9.5", [6]), ("died", [10, 5, 9]), (" ", []), ("zebra", [])],
)
def test_search_finds_attributes_values_and_predictions(text, nodes):
    assert find_nodes(titanic(), text).tolist() == nodes
