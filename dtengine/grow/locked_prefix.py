"""The locked part of a tree, made ready to be grown on again, perhaps with other columns or another target."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dtengine.data.column import Attribute
from dtengine.data.matching import match_labels
from dtengine.objectives.objective import Objective
from dtengine.tree.nodes import Cut
from dtengine.tree.tree import Tree


def locked_prefix_of(tree: Tree, inputs: Sequence[Attribute], target: Objective) -> tuple[Tree, list[str]]:
    """The locked nodes and their children, with no counts yet, and a sentence for each split that cannot stay.

    An unlocked leaf of the result is open: the method grows on from there.
    """
    by_name = {attribute.name: index for index, attribute in enumerate(inputs)}
    moved = np.array([_place_among(inputs, by_name, old) for old in tree.inputs] + [-1], np.int32)
    is_lost = tree.nodes.locked & ~tree.shape.is_leaf & (moved[tree.nodes.attribute] < 0)
    notes = [
        f"The locked split on “{tree.inputs[index].name}” is set aside, with all below it, until that column "
        "is again an input of the same type."
        for index in np.unique(tree.nodes.attribute[is_lost])
    ]
    locked = tree.nodes.locked & ~is_lost & ~tree.shape.beneath(is_lost)
    nodes = replace(tree, nodes=replace(tree.nodes, locked=locked)).pruned(~locked, Cut.NONE).nodes

    owner, codes = np.repeat(np.arange(len(nodes)), nodes.n_codes), nodes.group_code.copy()
    for index in np.unique(nodes.attribute[owner]):
        its = nodes.attribute[owner] == index
        codes[its] = match_labels(tree.inputs[index].labels, inputs[moved[index]].labels)[codes[its]]
    # Categories that are gone drop out, and of those that were merged the first one's branch holds.
    (owner, codes), first = np.unique(np.stack([owner, codes]), axis=1, return_index=True)
    nodes = replace(
        nodes,
        attribute=moved[nodes.attribute],
        stats=np.zeros((len(nodes), target.width)),
        cut=np.where(nodes.locked, nodes.cut, np.int8(Cut.NONE)),
        n_codes=np.bincount(owner[codes >= 0], minlength=len(nodes)).astype(np.int32),
        group_code=codes[codes >= 0].astype(np.int32),
        group_branch=nodes.group_branch[first[codes >= 0]],
    )
    return Tree(nodes, tuple(inputs), target), notes


def _place_among(inputs: Sequence[Attribute], by_name: dict[str, int], old: Attribute) -> int:
    index = by_name.get(old.name)
    if index is None:
        return -1
    new = inputs[index]
    is_alike = new.recipe.band_edges == old.recipe.band_edges and (
        new.kind is old.kind or (new.kind.coded and old.kind.coded)
    )
    return index if is_alike else -1
