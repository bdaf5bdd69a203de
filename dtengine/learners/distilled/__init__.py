"""The default method: a small tree distilled from an ensemble. docs/methods.md describes it."""
