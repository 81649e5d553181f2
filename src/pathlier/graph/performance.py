"""One pass over the pathways: how well each predicts, its permutation test, and its vote."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pathlier.data.arrays import Array, Floats
from pathlier.graph.combined import Vote
from pathlier.graph.inputs import GraphInputs, Members
from pathlier.graph.permuted import PermutationNull
from pathlier.graph.propagation import PathwayGraphs, Propagation, Setting
from pathlier.graph.scoring import score_splits, split_figures
from pathlier.graph.statistics import Standing, Statistic
from pathlier.parallel import Jobs, iter_chunks


class PathwayFits(NamedTuple):
    integrated: Propagation
    layers: dict[int, Propagation]


@dataclass
class Performances:
    """Each list has an entry per pathway.

    Attributes:
        figures: As `split_figures` gives them, for each chunk of pathways.
        weights: Targets x layers: the mean weights in the integration.
    """

    null: PermutationNull
    vote: Vote
    figures: list[dict[str, Array]] = field(default_factory=list)
    weights: list[Floats] = field(default_factory=list)
    choices: list[Counter[Setting]] = field(default_factory=list)
    standings: list[Standing] = field(default_factory=list)

    @classmethod
    def empty(cls, inputs: GraphInputs) -> Performances:
        return cls(PermutationNull(inputs.options.permutations), Vote(inputs))

    def merge(self, other: Performances) -> None:
        self.null.merge(other.null)
        self.vote.merge(other.vote)
        self.figures += other.figures
        self.weights += other.weights
        self.choices += other.choices
        self.standings += other.standings


def measure_pathways(
    inputs: GraphInputs, statistic: Statistic, sets: Sequence[Members], jobs: Jobs
) -> Performances:
    chunks = inputs.batches(sets, 4 * len(inputs.labels) + statistic.rows)
    total = Performances.empty(inputs)
    shared = inputs, statistic
    for part in iter_chunks(
        _measure_batch, shared, chunks, jobs=jobs, label="Pathway graphs", holds_gil=True
    ):
        total.merge(part)
    return total


def fit_pathway(inputs: GraphInputs, graphs: PathwayGraphs) -> PathwayFits:
    hold_out = bool(inputs.callers) and inputs.options.call_rule == "midpoint"
    layers = {k: graphs.fit(inputs.layer_labels[k], layer=k, hold_out=hold_out) for k in graphs.layers}
    is_alone = len(inputs.layers) == 1
    return PathwayFits(layers[0] if is_alone else graphs.fit(inputs.labels, hold_out=hold_out), layers)


def _measure_batch(shared: tuple[GraphInputs, Statistic], sets: Sequence[Members]) -> Performances:
    inputs, statistic = shared
    options, batch, scored = inputs.options, Performances.empty(inputs), []
    for members in sets:
        graphs = inputs.graphs(members)
        integrated, layers = fit_pathway(inputs, graphs)
        fits = [integrated, *map(layers.get, range(len(inputs.layers)))]
        scored.append(score_splits(inputs, [(f.scores, f.for_calls(options)) if f else None for f in fits]))
        batch.weights.append(integrated.weights.reshape(*inputs.labels.shape[:2], -1).mean(axis=1))
        batch.choices.append(Counter(integrated.settings[each] for each in integrated.chosen.tolist()))
        if options.permutations:
            standing, shuffled = statistic.test(graphs)
            batch.null.add(shuffled)
            batch.standings.append(standing)
        elif options.random_sets:
            batch.standings.append(statistic.standing(graphs))
        if options.combined:
            batch.vote.add(inputs, graphs)
    batch.figures.append(split_figures(inputs, scored))
    return batch
