"""Computed columns as Python. Each operation is the function of its name in templates/compute.py.txt."""

from dtengine.data.expressions.terms import Term, Writer
from dtengine.export.code.computed import term_of
from dtengine.export.code.sources import Source


class PythonWriter(Writer):
    def __init__(self) -> None:
        self.stored: list[Source] = []
        """The columns that are read, each by the reader at its place in INPUTS."""
        self._names: dict[str, str] = {}

    @property
    def assignments(self) -> list[str]:
        return [f"{name} = {text}" for text, name in self._names.items()]

    def value_of(self, source: Source) -> str:
        return self.write(term_of(source))

    def spell(self, term: Term, parts: list[str]) -> str:
        if term.operation == "column":
            self.stored.append(term.value)
            return self.name(term, f"column(INPUTS[{len(self.stored) - 1}], row[{term.value.stored_name!r}])")
        return repr(term.value) if term.operation == "constant" else f"{term.operation}({', '.join(parts)})"

    def name(self, term: Term, text: str) -> str:
        return self._names.setdefault(text, f"v{len(self._names) + 1}")
