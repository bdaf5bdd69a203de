"""CHAID: a tree made of contingency tables."""
