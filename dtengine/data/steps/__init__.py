"""What an analyst does to a table between reading it and learning from it."""
