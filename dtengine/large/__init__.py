"""Tables that stay in a database or in files, which do the counting."""
