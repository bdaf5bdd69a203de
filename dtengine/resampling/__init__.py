"""Which rows may be parted, and every random choice among them."""
