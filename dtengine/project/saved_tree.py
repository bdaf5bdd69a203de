"""A tree as a file of its own: versioned JSON that holds no rows. docs/projects.md describes it."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from dtengine.data.column import UNSEEN, Attribute
from dtengine.data.kinds import Kind
from dtengine.data.limits import check_memory
from dtengine.data.matching import label_texts, match_labels
from dtengine.errors import DataError
from dtengine.files import PathLike, expanded, replacing
from dtengine.kernels.compiled import Flags, Ints
from dtengine.progress import SILENT, Progress
from dtengine.project.trees import tree_from_json, tree_to_json
from dtengine.project.values import Damaged, json_text, parse_json, version_of
from dtengine.project.version1 import upgraded_tree
from dtengine.tree.tree import Tree

FORMAT = "branchwork-tree"
VERSION = 2

_MARK = re.compile(rb'"format"\s*:\s*"%s"' % FORMAT.encode())
_MARK_WITHIN = 4096
_MEMORY_PER_BYTE = 12


def save_tree(tree: Tree, path: PathLike) -> None:
    text = tree_text(tree)
    with replacing(path) as file:
        file.write(text.encode())


def tree_text(tree: Tree, progress: Progress = SILENT) -> str:
    if not isinstance(tree, Tree):
        raise DataError(f"Expected a tree, not {type(tree).__name__}. Use fit to make one.")
    data = tree_to_json(_without_unused_labels(tree))
    progress.report(0.5)
    return json_text({"format": FORMAT, "version": VERSION} | data) + "\n"


def load_tree(path: PathLike) -> Tree:
    try:
        check_memory(expanded(path).stat().st_size * _MEMORY_PER_BYTE, f"“{path}”")
        content = expanded(path).read_bytes()
    except OSError as error:
        raise DataError(f"Cannot read “{path}”: {error.strerror}. Check the name and folder.") from error
    if not _MARK.search(content):
        raise DataError(f"“{path}” is not a saved tree. Choose a file that Branchwork saved as a tree.")
    try:
        data = parse_json(content)
        return tree_from_json(upgraded_tree(data) if version_of(data, VERSION, path) == 1 else data)
    except Damaged as error:
        raise DataError(f"“{path}” is damaged: {error}. Use another copy, or save the tree again.") from error


def is_saved_tree(path: PathLike) -> bool:
    """Tells a saved tree from a JSON table, by how it starts."""
    with suppress(OSError), expanded(path).open("rb") as file:
        return bool(_MARK.search(file.read(_MARK_WITHIN)))
    return False


def _without_unused_labels(tree: Tree) -> Tree:
    """Labels may be private, such as people's names, so a saved tree lists only those that it needs."""
    nodes, inputs = tree.nodes, [Attribute(name=each.name, kind=each.kind) for each in tree.inputs]
    owner, codes = np.repeat(nodes.attribute, nodes.n_codes), nodes.group_code.copy()
    for index in np.unique(nodes.attribute[nodes.attribute >= 0]):
        inputs[index] = attribute = tree.inputs[index]
        if attribute.kind in (Kind.CATEGORY, Kind.TEXT):
            own = owner == index
            needed = _needed_labels(attribute, codes[own])
            unused, kept = set(attribute.labels[~needed]), set(attribute.labels[needed])
            value_labels = tuple(
                (code, label)
                for code, label in attribute.spelling.codes
                if label not in unused or code in kept
            )
            spelling = replace(attribute.spelling, codes=value_labels)
            inputs[index] = replace(attribute, labels=attribute.labels[needed], spelling=spelling)
            codes[own] = (np.cumsum(needed) - 1)[codes[own]]
    return replace(tree, nodes=replace(nodes, group_code=codes), inputs=tuple(inputs))


def _needed_labels(attribute: Attribute, grouped: Ints) -> Flags:
    """Those in a group, and those that would be taken for another once unlisted, as "A" for "a"."""
    labels, recipe = attribute.labels, attribute.with_marks_in_recipe().recipe
    needed = np.isin(np.arange(len(labels)), grouped)
    named = pd.Index([*recipe.missing, *dict(recipe.renames)], dtype="str")
    lookalikes = label_texts(labels[needed]).append(named).unique()
    needed[~needed] = match_labels(label_texts(labels[~needed]), lookalikes, attribute.spelling) != UNSEEN
    return needed
