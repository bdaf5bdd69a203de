"""How a project's file is told from others. Quick to import."""

from contextlib import suppress

from dtengine.files import PathLike, expanded

SUFFIX = ".branchwork"
CONTENTS = "project.json"
"""The first member of every project."""

_FIRST_NAME_AT = 30


def is_project(path: PathLike) -> bool:
    """By its name or, if it was renamed, by how it starts."""
    if expanded(path).suffix.lower() == SUFFIX:
        return True
    with suppress(OSError):
        if expanded(path).is_file():  # reading a pipe here would consume its first rows
            with expanded(path).open("rb") as file:
                start = file.read(_FIRST_NAME_AT + len(CONTENTS))
            return start.startswith(b"PK\3\4") and start[_FIRST_NAME_AT:] == CONTENTS.encode()
    return False
