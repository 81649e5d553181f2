"""What a reader of an outlier analysis must know."""

import pandas as pd

from pathlier.data import Note
from pathlier.errors import listing
from pathlier.inference.permutations import resolution_note
from pathlier.outliers.hit_rates import control_matches
from pathlier.outliers.measurements import Measurements
from pathlier.outliers.options import OutlierOptions
from pathlier.outliers.profiles import Profiles
from pathlier.outliers.result import OutlierFacts


def outlier_notes(
    data: Measurements, profiles: Profiles, genes: pd.DataFrame, facts: OutlierFacts, options: OutlierOptions
) -> tuple[Note, ...]:
    tested = profiles.data.design
    notes = [*data.notes, *tested.notes[len(data.design.notes) :]]
    if options.permutations and (note := resolution_note(tested, options.permutations)):
        notes.append(note)
    if not all(cases.all() or control_matches(data, cases) for cases in data.cases):
        text = "The controls lack the layers that the cases have, so their hits are left empty."
        notes.append(Note("controls_lack_layers", "info", text))
    if len(untested := genes.loc[genes["not_tested"] != "", "gene"].unique()):
        text = f"Genes with no test, since all samples with a value have one outcome: {listing(untested)}."
        notes.append(Note("genes_not_tested", "info", text, n_genes=len(untested)))
    if facts["genome_wide"]:
        text = (
            f"The outcome shows across the genome: {facts['random_sets_passing']:.0%} of random gene sets go "
            "with it. A small p_value alone says little about a pathway, so read q_specific."
        )
        notes.append(Note("genome_wide", "warning", text))
    if options.rule == "bonferroni":
        text = "Significance follows the published rule, which also finds pathways in noise."
        if (rate := facts["bonferroni_error_rate"]) is not None:
            text += f" With shuffled labels it reports a pathway in {rate:.0%} of runs on this cohort."
        notes.append(Note("published_rule", "warning", text))
    elif not options.permutations:
        notes.append(
            Note("no_permutations", "warning", "No permutations were run, so nothing is marked significant.")
        )
    if n_broad := int((profiles.pathways.sizes > 0.8 * len(data.genes)).sum()):
        text = (
            f"Gene sets that hold over 80% of the measured genes: {n_broad}. They have few other genes to "
            "stand out from, so read their p_value, or measure more genes."
        )
        notes.append(Note("broad_sets", "warning", text, n_sets=n_broad))
    return tuple(notes)
