"""The table of pathways: every tested row judged and described, then the sets that could not be tested."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pathlier.data import Design
from pathlier.data.arrays import Array, Floats, Ints
from pathlier.inference.adjustment import LEVEL
from pathlier.outliers.breakdown import from_calls, from_test, standardised
from pathlier.outliers.calibrated import PathwayTest
from pathlier.outliers.description import driver_columns, effect_columns, finding_columns, layer_columns
from pathlier.outliers.hit_rates import hit_loads, hit_rates
from pathlier.outliers.hits import Hits
from pathlier.outliers.measurements import Measurements
from pathlier.outliers.options import Rule
from pathlier.outliers.pathways import Pathways
from pathlier.outliers.profiles import Profiles
from pathlier.outliers.ranking import Verdicts, by_target, ranked_pathways
from pathlier.outliers.result import blank_columns
from pathlier.parallel import Jobs


def tested_rows(
    data: Measurements,
    profiles: Profiles,
    hits: Hits,
    counts: Ints,
    effects: Floats,
    test: PathwayTest | None,
    verdicts: Verdicts | None,
    rule: Rule,
    jobs: Jobs,
) -> tuple[pd.DataFrame, Floats]:
    """`ranked_pathways` with every column, and those rows x the tested samples: their scores.

    `data` and `hits` hold every sample, and `profiles` those that the test could use.
    """
    tested, membership = profiles.data, profiles.pathways.membership
    if test is not None and verdicts is not None and rule == "calibrated":
        breakdowns = from_test(profiles, test, verdicts, effects)
    else:  # the published rule rests on the calls alone, so they are what describes its rows
        breakdowns = from_calls(data, membership, hits)

    loads, described, scores, gene_parts = hit_loads(data, membership, hits), [], [], []
    for target, breakdown in enumerate(breakdowns):
        n_directions = len(breakdown.scores)
        own = standardised(breakdown.scores).reshape(-1, len(tested.design))
        rates = hit_rates(data, loads, data.cases[target])
        columns: dict[str, Array] = {
            **effect_columns(tested.design, target, own, jobs),
            **{name: values[:n_directions].ravel() for name, values in rates.items()},
            **driver_columns(tested, membership, breakdown, effects[target]),
        }
        shifts = np.full((2, len(tested.layers), membership.shape[0]), np.nan)
        if test is not None and verdicts is not None:
            shifts[:] = test.parts[target, 2::4], verdicts.part_excess[target, 2::4]
        columns |= {
            name: np.tile(each, n_directions) for name, each in layer_columns(tested, *shifts).items()
        }
        described.append(pd.DataFrame(columns))
        scores.append(own.astype(np.float16))
        gene_parts.append(breakdown.gene_parts)
    description = pd.concat(described, ignore_index=True)

    if verdicts is not None and rule == "calibrated":
        # A few extreme samples can carry a test while most pairs of samples say the opposite.
        is_against = description["effect_size"].to_numpy().reshape(verdicts.p_adjusted.shape) <= 0.5
        passes = verdicts.p_adjusted <= LEVEL
        verdicts = replace(verdicts, p_adjusted=np.where(passes & is_against, 1, verdicts.p_adjusted))
    table = ranked_pathways(tested.design, profiles.pathways, counts, verdicts, rule).join(description).copy()
    table = table.assign(**finding_columns(table, membership, np.array(gene_parts)), not_tested="")
    return table, np.vstack(scores)[table.index]


def with_untested(
    table: pd.DataFrame, pathways: Pathways, design: Design, directions: tuple[str, ...]
) -> pd.DataFrame:
    untested = by_target(design, [pathways.untested(directions)] * len(design.response.targets))
    parts = [table, blank_columns(untested, table.dtypes.to_dict())] if len(untested) else [table]
    return pd.concat(parts, ignore_index=True)
