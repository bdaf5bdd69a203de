"""Whether a tree still holds on new rows."""
