"""How long work reports where it is, and learns that it should stop."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from threading import Event
from typing import TypeVar

from dtengine.errors import Cancelled

Item = TypeVar("Item")
Listener = Callable[[float, str], None]


@dataclass(frozen=True)
class Progress:
    """Passed down through long work. The listener hears the share done and a message, on any thread."""

    listener: Listener | None = None
    _stop: Event = field(default_factory=Event)
    _start: float = 0.0
    _span: float = 1.0
    _message: str = ""

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set()

    def cancel(self) -> None:
        self._stop.set()

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def report(self, done: float, message: str = "") -> None:
        """Say that a share of this work is done. Raises Cancelled once a stop was requested."""
        self.check()
        if self.listener:
            self.listener(self._start + self._span * min(done, 1.0), message or self._message)

    def part(self, start: float, end: float, message: str = "") -> "Progress":
        """The progress of a step that runs from `start` to `end` of this work."""
        step = replace(
            self,
            _start=self._start + self._span * start,
            _span=self._span * (end - start),
            _message=message or self._message,
        )
        step.report(0.0)
        return step

    def unheard(self) -> "Progress":
        """For steps that run side by side. They can be stopped, but their reports would run back and forth."""
        return replace(self, listener=None)

    def each(self, items: Collection[Item]) -> Iterator[Item]:
        """The items, with a report before each."""
        for done, item in enumerate(items):
            self.report(done / len(items))
            yield item

    def parts(self, items: Collection[Item]) -> Iterator[tuple[Item, "Progress"]]:
        """The items, each with an equal part of this work."""
        for done, item in enumerate(items):
            yield item, self.part(done / len(items), (done + 1) / len(items))


SILENT = Progress()
"""The default for callers that neither listen nor cancel."""
