import numpy as np
import pandas as pd
import pytest

from pathlier import InputError, read_cohort, simulate_cohort
from pathlier.data.selection import patient_ids
from tests.io.helpers import logged


def frame(values):
    return pd.DataFrame(values).rename(index="G{}".format, columns="S{:02d}".format)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def copy_number(rng):
    return np.repeat(rng.normal(0, 0.4, (100, 60)), 6, axis=0)


@pytest.fixture
def expression(rng, copy_number):
    return rng.normal(8, 2, (600, 1)) + copy_number + rng.normal(0, 0.7, copy_number.shape)


def test_identical_and_near_identical_samples_are_grouped(rng, expression):
    expression[:, 1] = expression[:, 0]
    expression[:, 3] = expression[:, 2] + 1 + rng.normal(0, 0.3, 600)
    expression[:, 5:7] = expression[:, [4]] + rng.normal(0, 0.1, (600, 2))
    expression[:, 51:] = expression[:, [50]]
    expression[:20, 3] = np.nan
    cohort = read_cohort({"expression": frame(expression)})
    copies = tuple(f"S{number}" for number in range(50, 60))
    assert cohort.duplicates == (("S00", "S01"), ("S02", "S03"), ("S04", "S05", "S06"), copies)
    assert "S02 = S03" in logged(cohort, "warning")
    assert patient_ids(cohort, None)[["S02", "S03", "S07"]].tolist() == ["S02", "S02", "S07"]


def test_a_tumour_sequenced_again_at_another_depth_is_found(rng):
    means = 2 ** (rng.normal(3, 3, (2000, 1)) + rng.normal(0, 0.7, (2000, 30)))
    counts = rng.poisson(np.column_stack([means, 2 * means[:, 0]]))
    assert read_cohort({"expression": frame(np.log2(counts + 1))}).duplicates == (("S00", "S30"),)


def test_groups_of_different_layers_join(expression, copy_number):
    expression[:, 1], copy_number[:, 2] = expression[:, 0], copy_number[:, 1]
    cohort = read_cohort({"expression": frame(expression), "copy_number": frame(copy_number)})
    assert cohort.duplicates == (("S00", "S01", "S02"),)


def test_tissues_quiet_genomes_and_shared_mutations_are_not_duplicates(rng, expression, copy_number):
    expression[:, :20] += rng.normal(0, 5, (600, 1))
    copy_number[:, :3] = rng.normal(0, 0.01, (600, 3))
    copy_number[:, 3:6] = 0
    mutations = (rng.random((30, 60)) < 0.02).astype(float)
    layers = {"expression": expression, "copy_number": copy_number, "mutation": mutations}
    assert read_cohort({name: frame(values) for name, values in layers.items()}).duplicates == ()


@pytest.mark.parametrize("moved", [60, 40])
def test_mostly_mismatched_layers_stop_the_run(expression, copy_number, moved):
    copy_number[:, :moved] = np.roll(copy_number[:, :moved], 1, axis=1)
    with pytest.raises(
        InputError, match=r"'copy_number' and 'expression' are mismatched.*S01 looks like S00"
    ):
        read_cohort({"expression": frame(expression), "copy_number": frame(copy_number)})


def test_a_swap_is_named(expression, copy_number):
    copy_number[:, [7, 9]] = copy_number[:, [9, 7]]
    cohort = read_cohort({"expression": frame(expression), "copy_number": frame(copy_number)})
    (warning,) = (entry for entry in cohort.log if entry.action == "warning")
    assert warning.names == ("S07 looks like S09", "S09 looks like S07")


@pytest.mark.parametrize("samples", [12, 20, 60])
def test_unrelated_layers_pass(rng, expression, copy_number, samples):
    for _ in range(5):
        layers = {"expression": expression, "copy_number": rng.permutation(copy_number)}
        cohort = read_cohort({name: frame(values[:, :samples]) for name, values in layers.items()})
        assert "mislabelled" not in logged(cohort, "warning")


def test_a_simulated_cohort_passes():
    layers = simulate_cohort(30, 30, n_genes=1000).cohort.layers
    assert not logged(read_cohort({name: layer.to_frame() for name, layer in layers.items()}), "warning")


def test_real_layers_are_told_from_shifted_ones(shared_data):
    folder = shared_data / "cohorts/cptac_colon"
    layers = {
        name: pd.read_csv(folder / f"{name}.tsv.gz", sep="\t", index_col=0)
        for name in ("expression", "protein")
    }
    cohort = read_cohort(layers)
    assert not cohort.duplicates
    assert "mislabelled" not in logged(cohort, "warning")
    layers["protein"].columns = np.roll(layers["protein"].columns, 1)
    with pytest.raises(InputError, match="mismatched"):
        read_cohort(layers)
