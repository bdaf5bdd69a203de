"""Trees of any shape and size, made without growing them."""

import numpy as np
import pandas as pd

from dtengine.data.column import Attribute
from dtengine.data.kinds import Kind
from dtengine.objectives.classification import Classification
from dtengine.objectives.regression import Regression
from dtengine.topology import Shape
from dtengine.tree.nodes import Nodes
from dtengine.tree.tree import Tree


def category(name, *labels):
    return Attribute(name=name, kind=Kind.CATEGORY, labels=pd.Index(labels, dtype="str"))


def number(name):
    return Attribute(name=name, kind=Kind.NUMBER)


def made(inputs, target, entries):
    """Entries in preorder: a leaf's stats as a list, or (input, threshold), or (input, groups of codes)."""
    is_leaf = np.array([isinstance(entry, list) for entry in entries])
    stats = np.zeros((len(entries), len(entries[-1])))
    stats[is_leaf] = [entry for entry in entries if isinstance(entry, list)]
    nodes, groups = Nodes.leaves(stats), []
    for node in np.flatnonzero(~is_leaf):
        nodes.attribute[node], test = entries[node]
        if isinstance(test, list):
            own = sorted((code, branch) for branch, codes in enumerate(test) for code in codes)
            nodes.n_branches[node], nodes.n_codes[node] = len(test), len(own)
            groups += own
        else:
            nodes.n_branches[node], nodes.threshold[node] = 2, test
    codes, branches = np.array(groups, np.int32).reshape(-1, 2).T.copy()
    sums = {
        "stats": Shape(nodes.n_branches).subtree_sums(stats),
        "group_code": codes,
        "group_branch": branches,
    }
    objective = Classification if target.kind.coded else Regression
    return Tree(Nodes(**vars(nodes) | sums), tuple(inputs), objective(target))


def titanic():
    inputs = [category("sex", "female", "male"), category("pclass", "1st", "2nd", "3rd")]
    inputs += [number("fare"), number("age"), number("sibsp")]
    women = [(1, [[0, 1], [2]]), [17, 233], (2, 23.0), [80, 101], [30, 5]]
    men = [(3, 9.5), (4, 2.0), [3, 24], [15, 1], [664, 136]]
    return made(inputs, category("survived", "died", "survived"), [(0, [[0], [1]]), *women, *men])


def random_tree(n_nodes, seed=0, most_branches=2, n_classes=3):
    """Rows are parted unevenly at each split, as in a tree grown to full depth."""
    random = np.random.default_rng(seed)
    inputs = [number("x"), number("a rather long name for one attribute"), number("y")]
    inputs.append(category("kind", *(f"kind {'w' * (i * 5 % 23)}{i}" for i in range(most_branches * 2))))
    entries, pending = [], [n_nodes]
    while pending:
        size = pending.pop()
        if size < 3:
            entries.append((random.integers(0, 4, n_classes) ** 3 + (np.arange(n_classes) == 0)).tolist())
            continue
        n_branches = int(random.integers(2, min(most_branches, size - 1) + 1))
        if n_branches == 2 and random.random() < 0.8:
            entries.append((int(random.integers(3)), round(random.normal(), 3)))
        else:
            groups = np.array_split(random.permutation(most_branches * 2), n_branches)
            entries.append((3, [group.tolist() for group in groups]))
        spare = random.multinomial((size - 1 - n_branches) // 2, random.dirichlet(np.ones(n_branches)))
        pending += (2 * spare + 1).tolist()
    return made(inputs, category("class", *(f"class {i}" for i in range(n_classes))), entries)


def chain(depth):
    entries = [entry for level in range(depth) for entry in ((0, float(level)), [level % 2, 1 - level % 2])]
    return made([number("x")], category("class", "a", "b"), [*entries, [1, 0]])
