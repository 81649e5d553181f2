import numpy as np
import pandas as pd
import pytest

from pathlier.data import build_design
from pathlier.datasets.planting import Effect, plant
from pathlier.datasets.simulation import simulate_cohort
from pathlier.errors import InputError

PATHWAY = "HALLMARK_NOTCH_SIGNALING"


@pytest.fixture(scope="module")
def simulation():
    return simulate_cohort(40, 40, seed=1)


def differences(before, after):
    return np.stack([after.layers[name].values - layer.values for name, layer in before.layers.items()])


def test_a_seed_fixes_the_cohort():
    first, again, other = (simulate_cohort(5, 5, n_genes=800, seed=seed).cohort for seed in (3, 3, 4))
    assert not differences(first, again).any()
    assert differences(first, other).any()


def test_layers_have_their_usual_distributions(simulation):
    expression, betas, ratios = (layer.values for layer in simulation.cohort.layers.values())
    assert 6 < np.median(expression) < 10
    low, middle, high = np.histogram(betas, bins=3, range=(0, 1))[0]
    assert low + middle + high == betas.size
    assert middle < min(low, high)
    assert abs(np.median(ratios)) < 0.02
    assert 0.05 < np.mean(np.abs(ratios) > 0.2) < 0.35


def test_genes_of_a_pathway_are_correlated(simulation):
    values = simulation.cohort.layers["expression"].aligned(simulation.gene_sets[PATHWAY])
    assert np.corrcoef(values)[np.triu_indices(len(values), 1)].mean() > 0.015


def test_a_private_effect_hits_each_case_and_nothing_else(simulation):
    cohort, genes = simulation.cohort, simulation.gene_sets[PATHWAY]
    changed = differences(cohort, plant(cohort, genes, cohort.samples.index[:40], Effect(hits=2))) != 0
    assert changed.sum(axis=(0, 1)).tolist() == [2] * 40 + [0] * 40
    assert set(cohort.genes[changed.any(axis=(0, 2))]) <= set(genes)


def test_a_shared_effect_moves_the_same_genes_the_way_it_points(simulation):
    cohort, genes = simulation.cohort, simulation.gene_sets[PATHWAY]
    effect = Effect("shared", "silencing", size=0.5)
    moved = differences(cohort, plant(cohort, genes, cohort.samples.index[:40], effect))
    rows = moved[0].any(axis=1)
    assert rows.sum() == len(genes) // 2
    assert np.allclose(moved[0][rows, :40], -1.5)
    assert (moved[1][rows, :40] > 0).all()


def test_paired_samples_share_a_patient():
    paired = simulate_cohort(6, 6, n_genes=800, paired=True)
    assert paired.cohort.samples.groupby("patient")["group"].nunique().tolist() == [2] * 6
    assert paired.contrast.patient == "patient"


def test_written_files_hold_the_values_and_are_never_replaced(tmp_path):
    small = simulate_cohort(4, 4, n_genes=800, planted={PATHWAY: Effect()})
    small.write(tmp_path)
    written = pd.read_csv(tmp_path / "methylation.tsv", sep="\t", index_col=0)
    assert np.allclose(written, small.cohort.layers["methylation"].values, atol=5e-5)
    assert set(small.gene_sets[PATHWAY]) <= set(written.index)
    with pytest.raises(FileExistsError):
        small.write(tmp_path)


def test_an_unknown_pathway_is_refused_with_a_suggestion():
    with pytest.raises(InputError, match=PATHWAY):
        simulate_cohort(planted={"HALLMARK_NOTCH_SIGNALLING": Effect()})


@pytest.mark.parametrize("outcome", ["survival", "classes", "continuous"])
def test_every_outcome_follows_the_carriers_and_leaves_the_layers_alone(outcome):
    plain, other = (
        simulate_cohort(40, 40, n_genes=800, planted={PATHWAY: Effect()}, outcome=kind)
        for kind in ("two_groups", outcome)
    )
    assert not differences(plain.cohort, other.cohort).any()
    assert other.contrast.kind == outcome
    residuals = build_design(other.cohort, other.contrast).residuals[0]
    assert np.corrcoef(residuals, np.arange(80) < 40)[0, 1] > 0.35


def test_strength_is_the_log_hazard_ratio():
    simulation = simulate_cohort(1000, 1000, gene_sets={"set": list("ABCDE")}, outcome="survival", strength=1)
    design = build_design(simulation.cohort, simulation.contrast)
    is_case = (simulation.cohort.samples.loc[design.samples, ["group"]] == "case").to_numpy(float)
    assert design.response.coefficients(is_case, design.strata) == pytest.approx([1], abs=0.15)


def test_an_effect_can_be_planted_in_another_class():
    before, after = (
        simulate_cohort(4, 8, planted=planted, outcome="classes").cohort
        for planted in ({PATHWAY: Effect(size=0)}, {PATHWAY: Effect(subtype="C")})
    )
    assert (differences(before, after).any(axis=(0, 1)) == (after.samples["subtype"] == "C")).all()
    with pytest.raises(InputError, match="subtype 'C'"):
        simulate_cohort(4, 4, n_genes=800, planted={PATHWAY: Effect(subtype="C")})
