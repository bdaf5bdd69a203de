"""Projects whose rows stay where they are, and choosing for any source whether they must."""
