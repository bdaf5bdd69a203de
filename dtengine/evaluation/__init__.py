"""How well a tree does on unseen rows, and why."""
