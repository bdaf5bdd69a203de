"""A tree as code that scores rows elsewhere: SQL, Python and PMML."""
