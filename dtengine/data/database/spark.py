"""Spark as a connection: a session that the user has, or one that is started for a URL."""

import re
import sys
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import pyarrow as pa
from sqlglot import exp

from dtengine.data.database.connection import ConnectionLost
from dtengine.data.database.queries import name_parts, single_query
from dtengine.errors import DataError
from dtengine.progress import SILENT, Progress

Result = TypeVar("Result")

_LOCAL = "spark://local"
_POLL_SECONDS, _TRIES_TO_STOP = 0.05, 60
_REASON_LENGTH = 400


def is_spark(source: object) -> bool:
    if isinstance(source, str):
        return source.startswith(("spark://", "sc://"))
    return any(each.__name__ == "SparkSession" for each in type(source).__mro__)


@dataclass(frozen=True)
class Spark:
    """It has no read-only transactions, so a user's query runs only if sqlglot can tell that it only reads."""

    session: Any
    dialect = "spark"

    @classmethod
    def at(cls, source: Any) -> "Spark":
        """From a session, spark://local, a master's spark://host:port, or Spark Connect's sc://host:port."""
        if not isinstance(source, str):
            return cls(source)
        if getattr(sys, "frozen", False):
            raise DataError(
                "The installed app has no Spark. Use Python, with pip install 'branchwork[spark]'."
            )
        try:
            from pyspark.sql import SparkSession
        except ImportError:
            raise DataError("Spark is not installed. Run pip install 'branchwork[spark]'.") from None
        builder = SparkSession.Builder().appName("Branchwork")
        if source.startswith("sc://"):
            builder = builder.remote(source)
        elif source.rstrip("/") == _LOCAL:
            loopback = {f"spark.driver.{name}": "127.0.0.1" for name in ("host", "bindAddress")}
            builder = builder.master("local[*]").config(map={**loopback, "spark.ui.enabled": "false"})
        else:
            builder = builder.master(source)
        try:
            return cls(builder.getOrCreate())
        except Exception as error:  # Its text may hold the URL, and that a token.
            raise ConnectionLost(
                f"Spark did not start ({type(error).__name__}). Check the address, and that Java is installed."
            ) from None

    def query_of(self, rows: str, progress: Progress = SILENT) -> str:
        """For a table's name, such as sales.orders or parquet.`/lake/orders`, or a query."""
        if parts := name_parts(rows.strip()):
            return f"SELECT * FROM {_table_name(parts)}"
        return single_query(_without_variables(rows), self.dialect, server_guards=False)

    def arrow(self, query: str, progress: Progress = SILENT, most_rows: int | None = None) -> pa.Table:
        def fetch() -> pa.Table:
            result = self.session.sql(query)
            return (result if most_rows is None else result.limit(most_rows)).toArrow()

        return self._run(fetch, progress)

    def create_table(self, name: str, query: str, progress: Progress = SILENT) -> str:
        table = _table_name(name_parts(name.strip()) or [name.strip()])
        if self._run(lambda: self.session.catalog.tableExists(table), progress):
            raise DataError(
                f"There is already a table named “{name}”, and it is not replaced. Choose a new name."
            )
        self._run(lambda: self.session.sql(query).write.mode("errorifexists").saveAsTable(table), progress)
        return name

    def _run(self, work: Callable[[], Result], progress: Progress) -> Result:
        """On a thread of its own, whose jobs carry a tag by which just they can be stopped."""
        progress.check()
        tag, done = f"branchwork-{uuid.uuid4().hex}", Future[Result]()

        add_tag, stop = self._tagging()

        def tagged() -> None:
            try:
                add_tag(tag)
                done.set_result(work())
            except Exception as error:
                done.set_exception(_explained(error))

        threading.Thread(target=tagged, name="spark", daemon=True).start()
        try:
            while wait([done], _POLL_SECONDS).not_done:
                progress.check()
        except BaseException:  # Ctrl+C too.
            with suppress(Exception):
                for _ in range(_TRIES_TO_STOP):  # The query may still be planned, with no job to stop yet.
                    stop(tag)
                    if wait([done], _POLL_SECONDS).done:
                        break
            raise
        return done.result()

    def _tagging(self) -> tuple[Callable[[str], object], Callable[[str], object]]:
        """A classic session's own tags do not reach the job that collects Arrow."""
        if type(self.session).__module__.startswith("pyspark.sql.connect"):
            return self.session.addTag, self.session.interruptTag
        return self.session.sparkContext.addJobTag, self.session.sparkContext.cancelJobsWithTag


def _table_name(parts: list[str]) -> str:
    return ".".join(exp.to_identifier(_without_variables(each), quoted=True).sql("spark") for each in parts)


def _without_variables(text: str) -> str:
    if "${" in text:
        raise DataError("Spark would take ${ for the start of a variable. Write its value instead.")
    return text


def _explained(error: Exception) -> DataError:
    text = str(error)
    is_lost = isinstance(error, OSError | AttributeError) or type(error).__name__ == "Py4JNetworkError"
    if is_lost or re.search(r"stopped SparkContext|NO_ACTIVE_SESSION|RETRIES_EXCEEDED|UNAVAILABLE", text):
        return ConnectionLost("The connection to Spark was lost. Start its session again, and connect anew.")
    # The cause has a code in brackets. What surrounds it is a plan or Java's traceback.
    found = re.search(r"\[[A-Z_.]+\] (.*?)(?: SQLSTATE|$)", text, re.MULTILINE)
    reason = " ".join((found[1] if found else text).split())[:_REASON_LENGTH].rstrip(".")
    return DataError(f"The query failed on Spark: {reason}.")
