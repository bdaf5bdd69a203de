"""One module for each kind of database, imported when it is first used."""
