"""The methods that turn a problem into a tree."""
