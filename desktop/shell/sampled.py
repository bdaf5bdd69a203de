"""What the window says of a table that stays where it is: which figures rest on its sample."""

from desktop.dialogs.database.starting import run_query_again
from desktop.document.document import Document
from desktop.document.opening import read_again
from desktop.document.state import connected
from desktop.pages.registry import FIRST_PAGE
from desktop.widgets.messages import Banner
from desktop.widgets.text import plain_tip
from dtengine.data.steps.sources import DatabaseSource, InPlaceSource

_BY_PAGE = {
    "Data": "{note}",
    "Tables": "A table counts all {rows}. The list of the best, banners and a cell's rows rest on {sample}.",
    "Attributes": "The gains are those of all {rows}.",
    "Tree": "The counts are of all {rows}. The splits and their competitors rest on {sample}.",
    "Segments": "The segments count all {rows}. The pruned list rests on {sample}.",
    "Costs": "The trade-off rests on {sample}.",
    "Evaluate": "The tree was grown on {sample}. The other tabs' studies rest on that.",
}
_OF_THE_TREE = ("Tree", "Segments", "Costs", "Evaluate")


class SampleBanner(Banner):
    def __init__(self, document: Document) -> None:
        super().__init__("note", closable=False)
        self._document, self._page = document, FIRST_PAGE
        self.refresh = self.add_link("Refresh", "Take the table's rows as they are now", self._refresh)
        self.connect_link = self.add_link("Connect…", "See what would be run, and connect", self._connect)
        document.page_requested.connect(self._turn_to)
        document.changed.connect(self._describe)
        document.focus_changed.connect(self._describe)

    def _turn_to(self, page: str) -> None:
        self._page = page
        self._describe()

    def _describe(self) -> None:
        document = self._document
        source = document.state.dataset.source if document.is_open else None
        if not isinstance(source, InPlaceSource):
            self.say("")
            return
        state, is_connected = document.state, connected(document.state) is not None
        sample = f"a sample of {len(state.dataset.rows):,}"
        if not is_connected:
            text = (
                f"Not connected to {source.place}. Changes rest on the project's own copy of {{sample}} rows."
            )
        elif document.focus and self._page in ("Tables", "Attributes"):
            text = "The rows in focus are those in {sample}, weighted to stand for all."
        elif self._page in _OF_THE_TREE and not state.validated:
            text = "This tree's counts are estimates from {sample}, until all {rows} are counted."
        else:
            text = _BY_PAGE[self._page]
        self.say(
            text.replace("{note}", source.note)
            .replace("{sample}", sample)
            .replace("{rows}", f"{source.count:,} rows")
        )
        self.setToolTip(plain_tip(source.note))
        self.refresh.setVisible(is_connected)
        self.connect_link.setVisible(not is_connected)
        self.connect_link.setProperty("text", "Connect" if source.rows is None else "Connect…")

    def _refresh(self) -> None:
        read_again(self._document, self._document.state.dataset.source)

    def _connect(self) -> None:
        source = self._document.state.dataset.source
        if isinstance(source, InPlaceSource) and isinstance(source.origin, DatabaseSource):
            run_query_again(self._document, self, source.origin)
        else:
            self._refresh()
