"""The open work: its state, the changes to it, and its way to and from files."""
