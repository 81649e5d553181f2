import numpy as np
import pandas as pd
import pytest

from pathlier import Contrast, InputError, read_cohort, train_biomarker
from pathlier.study.prediction import predict_file

IDS = np.arange(1, 25)
GROUPS = ["case", "control"] * 12
VALUES = pd.DataFrame(np.random.default_rng(0).normal(8, 0.5, (6, 24)), list("ABCDEF"), IDS)
VALUES.iloc[0, ::2] += 6
VALUES.iloc[1, 1::2] += 6


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.json"
    cohort = read_cohort({"expression": VALUES}, pd.DataFrame({"sample": IDS, "group": GROUPS}))
    train_biomarker(cohort, Contrast("group", "case"), genes=list("ABCDEF")).save(path)
    return path


@pytest.fixture
def predict(model, tmp_path):
    def run(values, table=None, **flags):
        values.to_csv(tmp_path / "new.csv")
        if table is not None:
            table.to_csv(flags.setdefault("samples", tmp_path / "samples.csv"))
        return predict_file(model, tmp_path / "new.csv", **flags)

    return run


def accuracy(performance):
    counts = performance.set_index("metric")["value"]
    right = counts["true_positives"] + counts["true_negatives"]
    return right / max(24, right + counts["false_positives"] + counts["false_negatives"])


@pytest.mark.parametrize(
    ("in_file", "in_table"), [("{}", "{}"), ("S.{}", "S-{}"), ("TCGA-AB-{:04}-01A-11R", "TCGA-AB-{:04}")]
)
def test_labels_match_as_in_a_cohort(predict, in_file, in_table):
    table = pd.DataFrame({"group": GROUPS, "subject": map(in_table.format, IDS)})[::-1].set_axis(IDS)
    assert accuracy(predict(VALUES.rename(columns=in_file.format), table)[1]) == 1


def test_normals_do_not_take_their_patients_labels(predict):
    tumours = VALUES.rename(columns="TCGA-AB-{:04}-01".format)
    normals = VALUES.set_axis([f"TCGA-AB-{n:04}-11" for n in IDS[::-1]], axis=1)
    table = pd.DataFrame({"group": GROUPS}, [name[:12] for name in tumours])
    assert accuracy(predict(tumours.join(normals), table)[1]) == 1


def test_numbered_rows_with_a_label_column(predict):
    calls, performance = predict(VALUES.T.assign(group=GROUPS), label="group")
    assert (calls["sample"].tolist(), accuracy(performance)) == (list(map(str, IDS)), 1)


def test_a_long_table_has_a_call_for_each_sample(predict):
    long = VALUES.rename_axis("gene").reset_index().melt("gene", var_name="sample")
    assert predict(long)[0]["call"].tolist() == GROUPS


@pytest.mark.parametrize(("flag", "message"), [("patient", "no column 'x'"), ("control", "--case")])
def test_no_flag_is_ignored(predict, flag, message):
    with pytest.raises(InputError, match=message):
        predict(VALUES.T.assign(group=GROUPS), **{flag: "x"})


def test_a_platform_without_the_pairs_is_named_as_the_cause(predict, caplog):
    calls, _ = predict(VALUES.rename(index=dict(zip("BCDEF", "VWXYZ", strict=True))))
    assert set(calls["call"]) == {"no call"}
    assert "No call for 24 of the 24 samples" in caplog.text
    assert "--platform" in caplog.text
