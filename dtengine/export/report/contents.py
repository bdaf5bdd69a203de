"""What a report or its slides may be asked to hold. Quick to import."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from dtengine.errors import DataError, suggestion
from dtengine.files import PathLike

SECTIONS = {
    "decision": "The decision",
    "summary": "Summary",
    "findings": "What it found",
    "segments": "The segments",
    "curves": "The curves",
    "accuracy": "Accuracy",
    "tree": "The tree",
    "rules": "The rules",
    "costs": "Costs",
    "gains": "What tells most",
    "data": "The data",
    "settings": "How the tree was made",
}
ON_SLIDES = ("decision", "summary", "tree", "segments", "curves", "accuracy")
"""Unless others are chosen."""
LONGEST_TITLE = 150


@dataclass(frozen=True)
class Contents:
    title: str = ""
    sections: tuple[str, ...] | None = None
    """In the order wanted."""

    @classmethod
    def of(cls, title: str | None, sections: str | Iterable[str] | None) -> "Contents":
        """`sections` may be one text, with commas between the names."""
        if not isinstance(title, str | None) or len(title or "") > LONGEST_TITLE:
            raise DataError(
                f"The title must be a text of at most {LONGEST_TITLE} letters. Give a shorter one."
            )
        if sections is None:
            return cls((title or "").strip())
        listed = sections if isinstance(sections, Iterable) and not isinstance(sections, str) else None
        names = [
            str(each).strip().lower() for each in (str(sections).split(",") if listed is None else listed)
        ]
        for name in names or [""]:
            if name not in SECTIONS:
                raise DataError(f"A report has no section “{name}”. {suggestion(name, SECTIONS)}")
        return cls((title or "").strip(), tuple(dict.fromkeys(names)))


def checked_extension(path: PathLike) -> str:
    if (extension := Path(path).suffix.lower()) not in (".html", ".htm", ".pdf", ".pptx"):
        raise DataError(f"Cannot tell how to write “{path}”. End its name with .html, .pdf or .pptx.")
    return extension
