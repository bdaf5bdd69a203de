"""Checks that each format is read, and that each export is written."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyreadstat

from desktop.self_test.failure import require
from dtengine.data.expressions.running import evaluate
from dtengine.data.read.options import FORMATS
from dtengine.data.read.reader import read_table
from dtengine.data.table import as_table
from dtengine.export.code.dialects import DIALECTS
from dtengine.export.formats import FORMATS as EXPORTS
from dtengine.export.formats import export_to
from dtengine.export.report.making import report
from dtengine.export.scoring import score_file
from dtengine.grow.problem import Problem
from dtengine.learners.fit import fit, solve
from dtengine.project.project import Project
from dtengine.project.saved_project import load_project, save_project
from dtengine.samples import sample
from dtengine.settings import Settings

_FRAME = pd.DataFrame({"size": [n + 0.5 for n in range(40)], "kind": ["élevé"] * 20 + ["café"] * 20})
_ROWS = _FRAME.to_csv(index=False, header=False, lineterminator="\n")


def _text(content: str, encoding: str = "utf-8") -> Callable[[Path], object]:
    return lambda path: path.write_bytes(content.encode(encoding))


def _write_c45(path: Path) -> None:
    _text("élevé, café.\nsize: continuous.\n")(path)
    _text(_ROWS)(path.with_suffix(".data"))


_WRITERS: dict[str, Callable[[Path], object]] = {
    "csv": _text(f"size,kind\n{_ROWS}", "utf-16-le"),  # unmarked, so that the encoding must be detected
    "workbook": lambda path: _FRAME.to_excel(path, index=False, engine="xlsxwriter"),
    "parquet": _FRAME.to_parquet,
    "json": lambda path: _FRAME.to_json(path, orient="records"),
    "arff": _text(f"@relation r\n@attribute size real\n@attribute kind {{élevé,café}}\n@data\n{_ROWS}"),
    "c45": _write_c45,
    "orange": _text(f"size,kind\nc,d\n,class\n{_ROWS}".replace(",", "\t")),
    "spss": lambda path: pyreadstat.write_sav(_FRAME, path),
    "stata": lambda path: pyreadstat.write_dta(_FRAME, path),
    "sas": lambda path: pyreadstat.write_xport(_FRAME, path),
}


def write_table(format_name: str, folder: Path) -> Path:
    require(format_name in _WRITERS, f"Add a writer for {format_name} to {__name__}.")
    # Nothing but SAS writes its native format.
    extension = ".xpt" if format_name == "sas" else FORMATS[format_name].extensions[0]
    path = folder / f"table{extension}"
    _WRITERS[format_name](path)
    return path


def read_back(format_name: str, folder: Path) -> None:
    rows = read_table(write_table(format_name, folder)).to_frame().to_numpy().tolist()
    require(rows == _FRAME.to_numpy().tolist(), f"The rows were read as {rows[:2]} and so on.")


def export(format_name: str, folder: Path) -> None:
    chosen = EXPORTS[format_name]
    variants = [{"dialect": name} for name in DIALECTS] if "dialect" in chosen.options else [{}]
    for each in (sample("heart"), sample("concrete")):
        tree = fit(each.table(), each.target, max_depth=3)
        for number, options in enumerate(variants):
            path = folder / f"{each.name}-{format_name}-{number}{chosen.extension}"
            export_to(tree, path, format_name, **options)  # type: ignore[arg-type]
            require(path.stat().st_size, f"{path.name} is empty.")


def write_reports(folder: Path) -> None:
    for each in (sample("heart"), sample("concrete")):
        written = report(each.table(), each.target, costs=each.costs())
        for extension in (".html", ".pdf", ".pptx"):
            written.save(path := folder / f"{each.name}{extension}")
            require(path.stat().st_size, f"{path.name} is empty.")


def score(folder: Path) -> None:
    penguins = sample("penguins")
    tree = fit(penguins.table(), penguins.target)
    for extension in (".csv", ".parquet", ".xlsx"):
        score_file(tree, penguins.path, scored := folder / f"scored{extension}")
        require(len(read_table(scored)) == penguins.rows, f"{scored.name} lacks rows.")


def compute_a_column() -> None:
    halves = evaluate(as_table(_FRAME), "CASE WHEN upper(kind) = 'CAFÉ' THEN size / 2 END", "half").values
    require(halves[-1] == _FRAME["size"].iloc[-1] / 2, f"The last value was computed as {halves[-1]}.")


def reopen_project(folder: Path) -> None:
    heart = sample("heart")
    table = heart.table()
    model = solve(Problem.of(table, heart.target, Settings()))
    save_project(Project(table, heart.target, model=model), path := folder / "heart.branchwork")
    predicted = load_project(path).tree().predict(table)
    require(list(predicted) == list(model.tree.predict(table)), "The reopened tree predicts otherwise.")
