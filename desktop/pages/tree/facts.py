"""What the inspector says about a node, as names, values and explanations."""

from dataclasses import replace
from typing import NamedTuple

from dtengine.data.text import count_text, share_text
from dtengine.stats.intervals import wilson_interval
from dtengine.tree.outline import certainty_text
from dtengine.tree.tree import Tree

_CATEGORIES_LISTED = 3
_NARROW_INTERVAL = 0.04


class Fact(NamedTuple):
    name: str
    value: str
    tip: str


def node_facts(tree: Tree, node: int) -> list[Fact]:
    count, prediction = tree.counts[node], tree.target.text(tree.decisions[node])
    share = share_text(count / tree.counts[0]).replace(".0%", "%")
    support = f"{count_text(count, 'row')} · {share}"
    facts = [
        Fact("Predicts", prediction, "What the tree predicts here")
        if tree.shape.is_leaf[node]
        else Fact("Would predict", prediction, "What the tree would predict if it stopped here"),
        Fact("Support", support, "The training rows that reach this node, and their share of all"),
    ]
    if tree.target.is_numeric:
        tip = "The standard deviation of the training rows here"
        facts.append(Fact("Spread", certainty_text(tree, node), tip))
    elif count > 0:
        low, high = wilson_interval(tree.confidences[node] * count, count)
        tip = (
            "The share of training rows here of the predicted class, with its 95% Wilson interval. "
            "The tree was grown on these rows, so new ones may do worse."
        )
        digits = int(high - low < _NARROW_INTERVAL)
        confidence = f"{tree.confidences[node]:.{digits}%} ({low * 100:.{digits}f}–{high:.{digits}%})"
        facts.append(Fact("Confidence", confidence, tip))
    if tree.costs:
        cost = f"{tree.costs.text(tree.costs_to_reach[node])} per case"
        facts.append(Fact("Cost to reach", cost, "What a case has paid for the tests above this node"))
    return facts


def minority_reason(tree: Tree, node: int) -> str:
    """Why the prediction is not the commonest class, or "" if it is."""
    counts, target = tree.nodes.stats[node], tree.target
    if target.is_numeric or counts[tree.decisions[node]] >= counts.max():
        return ""
    if target.error_costs is not None:
        return "It is not the commonest class here, but predicting it makes mistakes cost least."
    return "It is not the commonest class here, but the classes are balanced." * (
        target.class_weights is not None
    )


def route_facts(tree: Tree, node: int) -> list[Fact]:
    """Where a split sends the values that its branches do not name."""
    split, children = tree.split_at(node), tree.shape.children(node)
    if split is None:
        return []

    def branch_text(branch: int) -> str:
        condition = tree.branch_condition(children[branch])
        if split.groups:
            condition = next(c for c in tree.conditions(children[branch]) if c.attribute is split.attribute)
        if not condition.codes and (split.groups or condition.above >= condition.up_to):
            return "have their own branch"
        label = replace(condition, shows_missing=False).label(_CATEGORIES_LISTED)
        return f"go with {' '.join(label.split())}"

    missing = "go down every branch" if split.missing_branch is None else branch_text(split.missing_branch)
    facts = [
        Fact("Missing values", missing, f"Where a row goes that has no value for {split.attribute.name}")
    ]
    if split.groups:
        tip = "Where a row goes whose category did not come here in training"
        facts.append(Fact("Unseen values", branch_text(split.unseen_branch), tip))
    return facts
