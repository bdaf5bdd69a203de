"""A tree as rules, and those rules pruned into an ordered list."""
