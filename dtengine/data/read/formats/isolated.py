"""Native readers run in a process of their own, so that a damaged file cannot crash the program.
So does a large JSON file, whose decoding would hold up every other thread.

The request and the description of the cells travel as JSON, and the cells as an Arrow stream.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any

import psutil
import pyarrow as pa

from dtengine.data import limits
from dtengine.data.kinds import Kind, Role
from dtengine.data.notes import Note
from dtengine.data.read.cells import Cells, Field
from dtengine.data.read.options import FORMATS, WORKER_FLAG, ReadOptions
from dtengine.data.read.source import Source, damaged
from dtengine.errors import DataError, LimitError

_POLL_SECONDS = 0.02
# What a sound file could take, generously: a base, and an allowance for each of its bytes.
_MEMORY, _MEMORY_PER_BYTE = 500e6, 1_000
_CPU_SECONDS, _CPU_SECONDS_PER_BYTE = 20, 2e-5


def read(source: Source) -> Cells:
    format_name = source.settled["format"]
    options = asdict(source.options) | {"format": format_name}
    request = json.dumps({"path": str(source.path), "preview": source.preview, "options": options})
    frozen = getattr(sys, "frozen", False)
    listener = ThreadPoolExecutor(1)
    with subprocess.Popen(
        [sys.executable, WORKER_FLAG] if frozen else [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ
        | {"PYTHONPATH": os.pathsep.join(filter(None, [str(Path(__file__).parents[3]), *sys.path]))},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as worker:
        try:
            # With a timeout, `communicate` would copy all that has come so far each time that it ran out.
            answer = listener.submit(worker.communicate, request.encode())
            _watch(worker, answer, source)
        finally:
            worker.kill()
            listener.shutdown()
    if worker.returncode:
        raise damaged(FORMATS[format_name].noun, "its reader stopped")
    return _unpack(answer.result()[0], source)


def serve() -> None:
    """The worker's side: answers one request on the standard streams."""
    with open(0, "rb", closefd=False) as requests:  # noqa: PTH123, RUF100
        request = json.load(requests)
    options = ReadOptions.of(request["options"])
    chosen = FORMATS[str(options.format)]
    source = Source(Path(request["path"]), options, preview=request["preview"])
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)  # Whatever a library prints must stay out of the answer.
        try:
            cells = import_module(f"dtengine.data.read.formats.{chosen.module}").read(source)
            table, about = _pack(cells, source)
        except BaseException as error:  # A panic in Rust is no Exception.
            cause = error if isinstance(error, DataError) else damaged(chosen.noun, error)
            table, about = pa.table({}), {"error": str(cause), "limit": isinstance(cause, LimitError)}
        table = table.replace_schema_metadata({"about": json.dumps(about | {"sheets": source.sheets})})
        with pa.ipc.new_stream(answer, table.schema) as stream:
            stream.write_table(table)


def _watch(worker: subprocess.Popen[bytes], answer: Future[Any], source: Source) -> None:
    size = source.path.stat().st_size
    memory = min(_MEMORY + _MEMORY_PER_BYTE * size, limits.usable_memory())
    at_start = _usage(worker)[0]  # Not 0 under Wine, which gives our own time for any process.
    while not wait([answer], _POLL_SECONDS).done:
        seconds, held = _usage(worker)
        seconds = max(seconds - at_start, 0)
        source.progress.report(seconds / (seconds + 1 + size / 2e6))
        if held > memory or seconds > _CPU_SECONDS + _CPU_SECONDS_PER_BYTE * size:
            raise LimitError(
                "It expands to more than can be held. Delete any stray cells far from the table, or "
                "export the data as CSV."
            )


def _usage(worker: subprocess.Popen[bytes]) -> tuple[float, int]:
    """Its seconds of CPU time and bytes of memory."""
    with suppress(psutil.Error):
        process = psutil.Process(worker.pid)
        # On Windows, a virtual environment's Python hands the work to a child. Its console is another.
        delegates = os.name == "nt" and sys.prefix != sys.base_prefix
        family = [process, *process.children()] if delegates else [process]
        return max(each.cpu_times().user for each in family), max(each.memory_info().rss for each in family)
    return 0, 0


def _pack(cells: Cells, source: Source) -> tuple[pa.Table, dict[str, object]]:
    table = pa.table({str(position): each.cells for position, each in enumerate(cells.fields)})
    return table, {
        "fields": [vars(each) | {"cells": None} for each in cells.fields],
        "named": cells.named,
        "merges": cells.merges,
        "notes": [asdict(note) for note in source.notes + cells.notes],
        "settled": source.settled | cells.settled,
        "partial": source.partial,
    }


def _unpack(answer: bytes, source: Source) -> Cells:
    table = pa.ipc.open_stream(answer).read_all()
    about = json.loads(table.schema.metadata[b"about"])
    source.sheets = about["sheets"]
    if "error" in about:
        raise (LimitError if about["limit"] else DataError)(about["error"])
    source.partial = about["partial"]
    fields = [
        Field(
            **each | {"cells": cells, "kind": each["kind"] and Kind(each["kind"]), "role": Role(each["role"])}
        )
        for each, cells in zip(about["fields"], table.columns, strict=True)
    ]
    notes = [Note(**note) for note in about["notes"]]
    return Cells(fields, about["named"], notes, about["settled"], merges=about["merges"])


if __name__ == "__main__":
    serve()
