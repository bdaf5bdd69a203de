"""What the Tables page works out on a worker."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from desktop.widgets.crosstab.display import Cell, Display, class_hues, mean_wording
from desktop.widgets.crosstab.subject import Subject
from dtengine.data.kinds import Kind
from dtengine.data.steps.bands import Edges
from dtengine.data.table import Table
from dtengine.data.text import rounded_text
from dtengine.progress import SILENT, Progress
from dtengine.stats.crosstab import Crosstab, Measure, crosstab
from dtengine.stats.outcome import class_codes
from dtengine.threads import cached_property

Names = tuple[str, ...]

MOST_VALUES = 12
"""As many as can be read at a glance."""


@dataclass(frozen=True)
class Levels:
    """How values are grouped, in the table on screen and in those that are ranked."""

    bands: Mapping[str, Edges] = field(default_factory=dict)
    most_values: int = MOST_VALUES


@dataclass(frozen=True)
class Counter:
    """Counts tables of one subject, and remembers what it has found out about the target."""

    subject: Subject

    @cached_property
    def classes(self) -> dict[str, int]:
        """Each one's colour, as on the tree. Empty unless the target is made of classes."""
        subject = self.subject
        codes = class_codes(subject.table, subject.target, subject.task) if subject.target else {}
        return class_hues(codes, subject.event)

    @property
    def is_scale(self) -> bool:
        subject = self.subject
        is_ordered = subject.target and subject.table.stored_column(subject.target).kind is Kind.ORDERED
        return bool(is_ordered) and len(self.classes) > 2 and subject.event is None

    @property
    def has_means(self) -> bool:
        target = self.subject.target
        kind = None if target is None else self.subject.table.stored_column(target).kind
        return kind in (Kind.NUMBER, Kind.TIME, Kind.DURATION)

    def display(
        self,
        names: Names,
        levels: Levels,
        measure: Measure,
        share_of: str | None,
        include_missing: bool,
        with_counts: bool,
        progress: Progress = SILENT,
    ) -> Display:
        """A measure that the table cannot show gives way to counts."""
        rows, target, classes = self.subject.rows, self.subject.target, self.classes
        share_of = share_of if share_of in classes else self.subject.event
        if share_of not in classes:
            # Of two classes the second is more often the one of interest, such as "yes" or 1.
            share_of = list(classes)[len(classes) == 2] if classes else None
        is_averaged = target not in names and (self.has_means or bool(classes))
        has_medians = is_averaged and self.subject.aims_at_medians and not (classes or self.subject.exposure)
        large = self.subject.large
        count = (
            partial(large.counterpart("crosstab"), large, progress=progress)
            if large
            else partial(crosstab, rows)
        )
        table = count(
            names,
            bands=levels.bands,
            most_values=levels.most_values,
            weights=self.subject.weights,
            weight_kind=self.subject.weight_kind,
            include_missing=include_missing,
            mean_of=target if is_averaged and not has_medians else None,
            median_of=target if has_medians else None,
            share_of=share_of if is_averaged else None,
            group=self.subject.settings.group,
            exposure=self.subject.exposure if is_averaged else None,
        )
        measure = measure if measure in table.measures else Measure.COUNT
        text = rounded_text if target is None else mean_wording(table, rows.stored_column(target).attribute)
        with_counts = with_counts and len(names) > 1 and measure.endswith("_share")
        display = Display(
            table, measure, target or "", classes, text, with_counts=with_counts, is_scale=self.is_scale
        )
        _ = display.surprises, display.span, table.association, table.mean_test  # ready for the UI thread
        return display

    def rows_at(self, table: Crosstab, cell: Cell) -> Table:
        """Of a large table, those in its sample."""
        rows = self.subject.rows
        if self.subject.large:
            table = replace(table, axes=tuple(axis.on(rows[axis.name]) for axis in table.axes))
        return rows.take(table.rows(*cell))

    def arranged(self, attributes: Names) -> tuple[Names, Measure]:
        """The table that shows best what these attributes tell about the target, once `classes` is known."""
        target = self.subject.target
        if target is None or (len(attributes) == 3 and not self.classes and not self.has_means):
            return attributes, Measure.COUNT
        if len(attributes) == 3 or (self.has_means and not self.classes):
            return attributes, Measure.MEAN
        return (attributes[0], target, *attributes[1:]), Measure.COUNT
