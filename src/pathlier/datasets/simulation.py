"""A seeded, simulated cohort over real gene symbols."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain, count, islice
from pathlib import Path

import numpy as np
import pandas as pd

from pathlier.data import Cohort, GeneSets, GeneSetsLike, Layer, Outcome
from pathlier.datasets.background import simulate_layers
from pathlier.datasets.outcomes import OutcomeKind, simulate_outcome
from pathlier.datasets.planting import Effect, plant
from pathlier.errors import InputError, suggestion
from pathlier.inference.seeds import stream
from pathlier.io.gene_sets import read_gene_sets
from pathlier.staging import user_path

DEMO_EFFECTS: Mapping[str, Effect] = {
    "HALLMARK_HEDGEHOG_SIGNALING": Effect("private", "activation"),
    "HALLMARK_DNA_REPAIR": Effect("shared", "silencing", size=0.22, share=0.4, layers=("expression",)),
}


@dataclass(frozen=True)
class Simulation:
    """A simulated study, and the truth: the effect planted in each pathway."""

    cohort: Cohort
    contrast: Outcome
    gene_sets: GeneSets
    planted: Mapping[str, Effect]

    def write(self, folder: str | Path) -> None:
        """Write `<layer>.tsv` for each layer, `samples.tsv` and `planted.tsv`. Refuses to replace a file."""
        folder = user_path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for name, layer in self.cohort.layers.items():
            row_format = "%s" + "\t%.4f" * len(layer.samples) + "\n"  # several times faster than pandas
            with (folder / f"{name}.tsv").open("x", encoding="utf-8") as file:
                file.write("\t".join(["gene", *layer.samples]) + "\n")
                for gene, row in zip(layer.features, layer.values, strict=True):
                    file.write(row_format % (gene, *row.tolist()))
        self.cohort.samples.to_csv(folder / "samples.tsv", sep="\t", mode="x")
        truth = [(pathway, effect.kind, effect.direction) for pathway, effect in self.planted.items()]
        planted = pd.DataFrame(truth, columns=["pathway", "kind", "direction"])
        if "subtype" in self.cohort.samples:
            planted["class"] = [effect.subtype or "A" for effect in self.planted.values()]
        planted.to_csv(folder / "planted.tsv", sep="\t", index=False, mode="x")


def simulate_cohort(
    n_cases: int = 60,
    n_controls: int = 60,
    *,
    n_genes: int | None = None,
    gene_sets: GeneSetsLike | None = None,
    planted: Mapping[str, Effect] | None = None,
    paired: bool = False,
    outcome: OutcomeKind = "two_groups",
    strength: float = 1.5,
    seed: int = 0,
) -> Simulation:
    """Simulate expression, methylation and copy number for cases and controls, in the column `group`.

    The cases carry the planted effects. Any other outcome follows `group`, which is then the hidden truth.

    Args:
        n_genes: By default, the genes of the sets. Fewer are a random subset that keeps the planted
            pathways whole. More are Reactome's genes and then made-up names.
        gene_sets: Hallmark by default. The genes of a set are correlated.
        planted: The effect on each named pathway. By default there is none, and the groups are alike.
        paired: Whether each control comes from the same patient as a case.
        outcome: "survival" adds `time` (in months) and `event`, and the cases die sooner. "continuous" adds
            `marker`, which is higher in the cases. "classes" adds `subtype`: the cases are A, and the
            controls are B and C in turn.
        strength: The cases' log hazard ratio, or by how many SDs their marker is higher.
    """
    sets = read_gene_sets("hallmark") if gene_sets is None else GeneSets.of(gene_sets)
    planted = dict(planted or {})
    for pathway in planted.keys() - sets.keys():
        raise InputError(f"There is no gene set {pathway!r} to plant. {suggestion(pathway, sets)}")
    if min(n_cases, n_controls) < 1:
        raise InputError("A simulated cohort needs at least one case and one control.")
    if paired and outcome == "survival":
        raise InputError("A patient has one survival time, so she cannot be both a case and a control.")

    rng = stream(seed, "simulation")
    genes = _gene_names(sets, planted, n_genes, rng)
    n_samples = n_cases + n_controls
    patient_of = np.r_[np.arange(n_cases), np.arange(n_controls) + (0 if paired else n_cases)]
    samples = pd.DataFrame(
        {
            "group": ["case"] * n_cases + ["control"] * n_controls,
            "patient": [f"SIM-P{patient + 1:04d}" for patient in patient_of],
        },
        index=[f"SIM-{sample + 1:04d}" for sample in range(n_samples)],
    )
    is_case = np.arange(n_samples) < n_cases
    columns, contrast = simulate_outcome(
        outcome, is_case, strength, "patient" if paired else None, stream(seed, "simulated outcome")
    )
    samples = samples.assign(**columns)
    values = simulate_layers(sets.membership(genes), patient_of, rng)
    cohort = Cohort({name: Layer(name, values[name], genes, samples.index) for name in values}, samples)
    for pathway, effect in planted.items():
        cohort = plant(cohort, sets[pathway], _carriers(samples, effect), effect, int(rng.integers(2**32)))
    return Simulation(cohort, contrast, sets, planted)


def simulate_demo(seed: int = 0, outcome: OutcomeKind = "two_groups") -> Simulation:
    """The cohort of `pathlier demo`. It is larger where the outcome shows less clearly who has an effect."""
    if outcome == "classes":
        subtypes = zip(DEMO_EFFECTS.items(), "AB", strict=True)
        planted = {pathway: replace(effect, subtype=subtype) for (pathway, effect), subtype in subtypes}
        return simulate_cohort(70, 140, planted=planted, outcome=outcome, seed=seed)
    sizes = (70, 60) if outcome == "two_groups" else (120, 120)
    return simulate_cohort(*sizes, planted=DEMO_EFFECTS, outcome=outcome, strength=2, seed=seed)


def _carriers(samples: pd.DataFrame, effect: Effect) -> pd.Index:
    if effect.subtype is None:
        return samples.index[samples["group"] == "case"]
    if "subtype" not in samples or not (is_carrier := samples["subtype"] == effect.subtype).any():
        raise InputError(f"No sample has the subtype {effect.subtype!r}. outcome='classes' gives A, B and C.")
    return samples.index[is_carrier]


def _gene_names(
    sets: GeneSets, planted: Mapping[str, Effect], n_genes: int | None, rng: np.random.Generator
) -> pd.Index:
    needed = {gene for pathway in planted for gene in sets[pathway]}
    listed = set().union(*sets.values())
    names = [*sorted(needed), *rng.permutation(sorted(listed - needed)).tolist()]
    if n_genes is not None and n_genes > len(names):
        spare = sorted(set().union(*read_gene_sets("reactome").values()) - listed)
        made_up = (f"SIMGENE{number}" for number in count(1))
        names = list(islice(chain(names, spare, made_up), n_genes))
    return pd.Index(sorted(names[:n_genes]))
