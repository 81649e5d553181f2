"""Drawing a saved result folder's report, or any pathway's figures, again."""

import os
from collections.abc import Iterable
from pathlib import Path

from pathlier.parallel import Jobs
from pathlier.report.figure_files import save_figures
from pathlier.report.figure_pathways import pathway_figures
from pathlier.staging import Staging, check_free, user_path
from pathlier.study.folder import REPORT, read_record
from pathlier.study.results import draw_report, load_study

PATHWAY_FIGURES = "figures/pathways/"


def redraw_report(folder: str | os.PathLike[str], *, jobs: Jobs = None) -> Path:
    """Draw a result folder's report and figures again, from its tables."""
    folder = user_path(folder)
    read_record(folder)
    check_free(folder, [REPORT])
    with Staging(folder) as staging, staging.exclusive():
        draw_report(load_study(folder), staging.path, jobs)
        staging.publish(
            last=REPORT,
            outdates=lambda name: name.startswith("figures/") and not name.startswith(PATHWAY_FIGURES),
        )
    return folder / REPORT


def draw_pathways(
    folder: str | os.PathLike[str], pathways: Iterable[str], *, jobs: Jobs = None
) -> list[Path]:
    """Add these pathways' figures and captions to a result folder. Returns the folders that hold them."""
    folder = user_path(folder)
    study = load_study(folder)
    rows = {
        PATHWAY_FIGURES + row: plans
        for name in pathways
        for row, plans in pathway_figures(study, name).items()
    }
    check_free(folder, [])
    with Staging(folder) as staging, staging.exclusive():
        for row, plans in rows.items():
            drawn, _ = save_figures(plans, staging.path / row, jobs, simulated=study.run["simulated"])
            captions = "".join(
                f"{each.plan.name}: {each.plan.title}. {each.plan.caption}\n" for each in drawn
            )
            (staging.path / row / "captions.txt").write_text(captions, encoding="utf-8")
        staging.publish(last="")
    return [folder / row for row in rows]
