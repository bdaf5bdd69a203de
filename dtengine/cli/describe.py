"""dtengine describe"""

from dtengine.cli.dataset import Data
from dtengine.cli.options import AsJson
from dtengine.cli.output import show, show_frame, show_json
from dtengine.cli.working import working


def describe(data: Data, as_json: AsJson = False) -> None:
    """List a table's columns, with their types and values."""
    from dtengine.data import summary
    from dtengine.data.roles import propose_target
    from dtengine.data.text import count_text

    with working(needs_kernels=False) as progress:
        table = data.load(progress.part(0, 0.7))
        columns = summary.describe(table, progress.part(0.7, 1, "Summarising the columns"))
    if as_json:
        notes = [note.text for note in table.notes]
        show_json({"rows": len(table), "target": propose_target(table), "columns": columns, "notes": notes})
        return
    show(f"{table.name}: {count_text(len(table), 'row')}, {count_text(len(columns), 'column')}", "")
    idle = [
        name for name, usual in (("role", "automatic"), ("left_out", "")) if (columns[name] == usual).all()
    ]
    show_frame(columns.drop(columns=idle), {"missing": ".1%"})
