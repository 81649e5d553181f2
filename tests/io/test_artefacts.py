"""Traits, control probes and unquantified proteins, under the many names that files give them."""

import numpy as np
import pandas as pd
import pytest

from pathlier import read_cohort
from pathlier.io.new_samples import read_new_samples
from tests.io.helpers import dropped, layer, table

GENES = ["TP53", "MYC", "EGFR", "KRAS", "JUN", "CCND1", "APP", "LUM", "IARS", "TWISTNB", "SLC2A1", "MKI67"]
IDS = [f"tum{letter}" for letter in "ABCDEFGHIJKL"]
RNG = np.random.default_rng(0)
COUNTS = pd.DataFrame(RNG.integers(60, 5000, (12, 12)), GENES, IDS)
DAYS = np.arange(12) * 300
INTENSITIES = pd.DataFrame(np.exp2(RNG.normal(24, 2, (12, 12))).round(), GENES, IDS)
INTENSITIES.iloc[0, 0] = 0


@pytest.mark.parametrize("names", [GENES, [str(7000 + number) for number in range(12)]])
@pytest.mark.parametrize("trait", ["RELAPSED", "Relapsed", "relapsed", "Age", "AGE", "DFS_STATUS", "Days"])
def test_a_word_beside_counts_is_a_trait_in_any_letter_case(tmp_path, names, trait):
    counts = COUNTS.set_axis(names)
    counts.T.assign(**{trait: DAYS}).to_csv(path := tmp_path / "m.csv")
    for samples in (path, table(*IDS)):
        pd.testing.assert_frame_equal(layer(path, samples), layer(counts, table(*IDS)))


@pytest.mark.parametrize("trait", ["DEAD", "y", "RFS5", "ki67_high"])
def test_a_named_trait_leaves_the_genes_as_they_were(tmp_path, trait):
    COUNTS.T.assign(**{trait: DAYS}).to_csv(path := tmp_path / "m.csv")
    pd.testing.assert_frame_equal(layer(path, path, traits=trait), layer(COUNTS))


@pytest.mark.parametrize("is_turned", [False, True])
def test_a_feature_that_the_sample_table_repeats_is_a_trait_unless_it_is_a_gene(is_turned):
    samples = table(*IDS).assign(dead=DAYS, MYC=COUNTS.loc["MYC"].to_numpy(), IARS=[0, 1] * 6)
    counts = COUNTS.T.assign(DEAD=DAYS)
    cohort = read_cohort({"expression": counts if is_turned else counts.T}, samples)
    pd.testing.assert_frame_equal(cohort.layer("expression").to_frame(), layer(COUNTS))
    assert dropped(cohort, "features") == {"DEAD"}


def test_a_row_of_classes_is_no_gene():
    frame = pd.concat([pd.DataFrame([DAYS], ["Class"], IDS), COUNTS])
    pd.testing.assert_frame_equal(layer(frame, table(*IDS)), layer(COUNTS))


@pytest.mark.parametrize(
    "rescale", [lambda values: np.log10(values + 1) - 2, lambda values: values // 20_000]
)
def test_zeros_far_below_every_other_protein_are_missing(rescale):
    is_zero = np.eye(12, dtype=bool)
    np.testing.assert_array_equal(
        layer(rescale(INTENSITIES).mask(is_zero, 0), name="protein").isna(), is_zero
    )


def test_symbols_in_lower_case_are_genes():
    counts = COUNTS.rename({"MYC": "Myc", "JUN": "jun"})
    pd.testing.assert_frame_equal(layer(counts.T, table(*IDS)), layer(counts))


def test_the_controls_of_other_platforms():
    controls = ["AFFX-BioB-5_at", "AFFX.CreX.3_st", "DarkCorner", "(+)E1A_r60_1", "SIRV101", "contam_P02768"]
    frame = pd.concat([pd.DataFrame([DAYS] * 6, controls, IDS), COUNTS])
    pd.testing.assert_frame_equal(layer(frame), layer(COUNTS))
    metabolites = COUNTS.set_axis([f"POS_{number}" for number in range(12)])
    assert len(layer(metabolites, name="metabolites")) == 12


@pytest.mark.parametrize("name", ["protein", "expression", "ms"])
@pytest.mark.parametrize(
    "heading",
    [
        "Intensity {}",
        "iBAQ {}",
        "{} MaxLFQ Intensity",
        "Reporter intensity corrected 1 {}",
        "/data/{}.mzML",
        "[1] {}.raw.PG.Quantity",
    ],
)
def test_the_headings_of_a_mass_spectrometer_make_zeros_missing(name, heading):
    frame, expected = INTENSITIES.rename(columns=heading.format), INTENSITIES.replace(0, np.nan)
    pd.testing.assert_frame_equal(layer(frame, table(*IDS), name), np.log2(expected + 1))
    np.testing.assert_array_equal(read_new_samples(frame, GENES), expected)


@pytest.mark.parametrize("values", [INTENSITIES, np.log2(INTENSITIES + 1)])
def test_new_samples_lose_their_zeros_as_the_training_samples_did(values):
    for samples in (values, values.T):
        new = read_new_samples(samples, GENES, kind="protein")
        pd.testing.assert_frame_equal(new, values.replace(0, np.nan))
    assert read_new_samples(values, GENES, kind="expression").iloc[0, 0] == 0
    spectra = (COUNTS**2 // 200_000).mask(values == 0, 0)
    assert read_new_samples(spectra, GENES, kind="protein").iloc[0, 0] == 0
