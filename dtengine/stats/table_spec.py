"""What defines a table or a banner, so that a project can keep it and count it again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from dtengine.data.table import Table
from dtengine.errors import DataError
from dtengine.progress import SILENT, Progress
from dtengine.settings import Settings
from dtengine.stats.axis import MOST_VALUES
from dtengine.stats.banner import banner
from dtengine.stats.crosstab import Measure, crosstab
from dtengine.stats.layout import Layout, layout_of


@dataclass(frozen=True)
class TableSpec:
    names: tuple[str, ...]
    """A table's rows, columns and layers, or a banner's questions."""
    by: tuple[str, ...] | None = None
    """A banner's groups. None in an ordinary table."""
    sets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    bands: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    most_values: int = MOST_VALUES
    with_counts: bool = False
    alpha: float = 0.05
    measure: Measure = Measure.COUNT
    mean_of: str | None = None
    share_of: str | None = None
    include_missing: bool = False
    title: str = ""
    exposure: str | None = None
    shows_medians: bool = False
    """Of `mean_of`."""

    @property
    def usual_title(self) -> str:
        if self.by is None:
            return " × ".join(self.names)
        asked = self.names[0] if len(self.names) == 1 else f"{len(self.names)} questions"
        return f"{asked} by {', '.join(self.by)}" if self.by else asked

    def renamed(self, new_names: Mapping[str, str]) -> "TableSpec":
        def renamed(names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(new_names.get(name, name) for name in names)

        return replace(
            self,
            names=renamed(self.names),
            by=self.by and renamed(self.by),
            sets={name: renamed(members) for name, members in self.sets.items()},
            bands={new_names.get(name, name): edges for name, edges in self.bands.items()},
            mean_of=self.mean_of and new_names.get(self.mean_of, self.mean_of),
            exposure=self.exposure and new_names.get(self.exposure, self.exposure),
        )

    def bands_in(self, table: Table) -> dict[str, tuple[float, ...]]:
        """Those of the columns that can still be cut."""
        present = (name for name in self.bands if name in table)
        return {name: self.bands[name] for name in present if not table.stored_column(name).kind.coded}

    def counted(self, table: Table, settings: Settings, progress: Progress = SILENT) -> Layout:
        """Of the settings, the weights and the group count."""
        try:
            layout = self._layout(table, settings, progress)
        except DataError as error:
            if not self.title:
                raise
            raise DataError(f"The kept table “{self.title}” cannot be counted. {error}") from error
        return replace(layout, title=self.title or self.usual_title)

    def _layout(self, table: Table, settings: Settings, progress: Progress) -> Layout:
        if self.by is not None:
            return banner(
                table,
                self.names,
                self.by,
                sets=self.sets,
                bands=self.bands_in(table),
                most_values=self.most_values,
                weights=settings.weights,
                weight_kind=settings.weight_kind,
                group=settings.group,
                alpha=self.alpha,
                with_counts=self.with_counts,
                progress=progress,
            )
        counted = crosstab(
            table,
            self.names,
            bands=self.bands_in(table),
            most_values=self.most_values,
            weights=settings.weights,
            weight_kind=settings.weight_kind,
            group=settings.group,
            mean_of=None if self.shows_medians else self.mean_of,
            median_of=self.mean_of if self.shows_medians else None,
            share_of=self.share_of,
            exposure=self.exposure,
            include_missing=self.include_missing,
        )
        return layout_of(counted, self.measure, self.with_counts)
