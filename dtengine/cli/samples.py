"""dtengine samples"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from dtengine.cli.dataset import Data
from dtengine.cli.options import AsJson, TargetName, TreeSettings, output_option
from dtengine.cli.output import show, show_frame, show_json, tell_notes
from dtengine.cli.spec import Prices, table_and_spec
from dtengine.cli.working import check_output, working
from dtengine.errors import DataError


def samples(
    data: Data,
    prices: Prices,
    settings: TreeSettings,
    target: TargetName = None,
    count: Annotated[int, typer.Option("--samples", metavar="N", help="How many samples to draw.")] = 5,
    share: Annotated[
        float, typer.Option("--share", metavar="SHARE", help="The share of rows in each.")
    ] = 0.1,
    keep: Annotated[
        int | None, typer.Option(metavar="N", help="Keep this sample's tree, not the best.")
    ] = None,
    output: Annotated[Path | None, output_option("MODEL", "Save the kept tree.")] = None,
    as_json: AsJson = False,
) -> None:
    """Grow a tree on each of several samples, and keep the best."""
    from dtengine.evaluation.best_sample import best_of_samples
    from dtengine.project.saved_tree import save_tree
    from dtengine.tree.outline import outline

    if keep is not None and not 1 <= keep <= count:
        raise DataError(f"There is no sample {keep}. Give --keep a number from 1 to {count}.")
    check_output(output, data.path, *prices.files)
    with working() as progress:
        table, spec = table_and_spec(data, prices, settings, target, progress.part(0, 0.2))
        growing = progress.part(0.2, 1)
        result = best_of_samples(
            table, spec.target, count, share, costs=spec.costs, progress=growing, **asdict(spec.settings)
        )
        index = result.best if keep is None else keep - 1
        tree, validation = result.trials[index].tree, result.validation(index)
        if output:
            save_tree(tree, output)
    tell_notes(tree.notes)
    frame = result.to_frame()
    if as_json:
        show_json(
            {
                "samples": frame,
                "kept": index + 1,
                "validation": validation.figures(),
                "tree": list(outline(tree)),
            }
        )
        return
    show_frame(frame.fillna({"root": ""}).assign(best=frame["best"].map({True: "best", False: ""})))
    show("", result.summary, "", *outline(tree), "", f"Kept sample {index + 1}: {validation.summary}.")
