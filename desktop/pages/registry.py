"""The pages in the sidebar. To add one, write a subclass of Page and list it here."""

from collections.abc import Callable
from dataclasses import dataclass

from desktop.loading import importing
from desktop.pages.page import Page

_Load = Callable[[], type[Page]]


@dataclass(frozen=True)
class PageEntry:
    icon: str
    tip: str
    load: _Load
    """Imports its class, on a worker. The page is made on the first visit."""
    help_topic: str = "start"


PAGES: dict[str, PageEntry] = {}
FIRST_PAGE = "Tree"


def _page(name: str, icon: str, tip: str, help_topic: str = "start") -> Callable[[_Load], PageEntry]:
    return lambda load: PAGES.setdefault(name, PageEntry(icon, tip, importing()(load), help_topic))


@_page("Data", "table", "See the rows, prepare columns and filter")
def _data() -> type[Page]:
    from desktop.pages.data.page import DataPage

    return DataPage


@_page("Tables", "squares-four", "Browse contingency tables and find those worth reading", "gain")
def _tables() -> type[Page]:
    from desktop.pages.tables.page import TablesPage

    return TablesPage


@_page("Attributes", "chart-bar-horizontal", "See which attributes tell most about the target", "gain")
def _attributes() -> type[Page]:
    from desktop.pages.attributes.page import AttributesPage

    return AttributesPage


@_page("Tree", "tree-structure", "See the tree and explore its nodes", "pruning")
def _tree() -> type[Page]:
    from desktop.pages.tree.page import TreePage

    return TreePage


@_page("Segments", "list-bullets", "Rank the leaves, set a cut-off by profit, and read the rules", "segments")
def _segments() -> type[Page]:
    from desktop.pages.segments.page import SegmentsPage

    return SegmentsPage


@_page("Costs", "scales", "Price the tests and the mistakes, and see what accuracy costs", "costs")
def _costs() -> type[Page]:
    from desktop.pages.costs.page import CostsPage

    return CostsPage


@_page("Evaluate", "target", "See how well the tree does on unseen rows", "validation")
def _evaluate() -> type[Page]:
    from desktop.pages.evaluate.page import EvaluatePage

    return EvaluatePage
