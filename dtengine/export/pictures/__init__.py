"""A tree as a picture or a graph file."""
