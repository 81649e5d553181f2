import io

import numpy as np
import pytest
from scipy.sparse import csr_array

from pathlier.data import Layer
from pathlier.scores.reference import LayerReference
from pathlier.scores.sets import burden, mean_shift, outlier_load
from tests.outliers.cohorts import genes, noise

MEMBERSHIP = csr_array(np.eye(20, dtype=np.float32).repeat(20, axis=1))


def fitted(values, name="expression", **options):
    samples = [f"S{index}" for index in range(values.shape[1])]
    return LayerReference.fit(Layer(name, values, genes(len(values)), samples), **options)


def scored(reference, values):
    """The shift and the burden."""
    values, spread = reference.scale.apply(values), reference.cohort
    load = outlier_load(
        spread.hits(values), spread.usual, reference.scale.tails, np.isnan(values), MEMBERSHIP
    )
    return mean_shift(spread.standardised(values), MEMBERSHIP), burden(*load)


def test_a_sample_scores_the_same_alone_in_a_batch_and_from_a_stored_reference():
    values, new = noise(0)[0], noise(1)[0]
    new[5:30, 3] = np.nan
    reference, file = fitted(values), io.BytesIO()
    np.savez(file, **reference.to_arrays())
    stored = LayerReference.from_arrays(np.load(io.BytesIO(file.getvalue())))
    for batch, alone in zip(scored(reference, new), scored(stored, new[:, 3:4]), strict=True):
        np.testing.assert_allclose(batch[..., 3:4], alone, atol=1e-6)
    np.testing.assert_array_equal(reference.normal.calls(new), stored.normal.calls(new))


def test_the_shift_is_the_mean_capped_z_score_of_the_measured_genes():
    values = noise(0)[0]
    values[:3, 0] = values[20:40, 1] = np.nan
    z = ((values.T - np.nanmean(values, axis=1)) / np.nanstd(values, axis=1)).T.clip(-2.5, 2.5)
    shift = scored(fitted(values, "methylation"), values)[0]
    np.testing.assert_allclose(shift[0], np.nanmean(z[:20], axis=0), atol=1e-5)
    assert np.isnan(shift[1, 1])


def test_one_hit_gives_a_sample_the_highest_burden_in_its_direction():
    values = noise(0)[0]
    values[3, 7] += 4
    values[25, 9] -= 4
    activation, silencing = scored(fitted(values), values)[1]
    assert (activation[0].argmax(), silencing[1].argmax()) == (7, 9)


def test_held_out_samples_get_as_many_calls_as_reference_samples():
    values, new = (noise(seed, n_genes=4000)[0] for seed in range(2))
    normal = fitted(values, offset=0, correct_depth=False).normal
    assert normal.calls(new).mean() == pytest.approx(normal.calls(values, True).mean(), rel=0.05)


def test_depth_gives_no_calls_unless_the_correction_is_off():
    values = noise(0)[0]
    for correct_depth, share in ((True, 0), (False, 1)):
        reference = fitted(values, correct_depth=correct_depth)
        assert reference.normal.calls(reference.scale.apply(values + 4))[0].mean() == pytest.approx(
            share, abs=0.01
        )
