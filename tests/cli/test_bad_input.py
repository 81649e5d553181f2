import pytest


@pytest.fixture(autouse=True)
def no_computing(monkeypatch):
    monkeypatch.setattr("pathlier.study.batch.execute", lambda *_, **__: pytest.fail("computing began"))


def refusal(pathlier_command, tmp_path, *arguments):
    status, out, err = pathlier_command("run", *arguments, "--out", tmp_path / "out")
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert not (tmp_path / "out").exists()
    return err


@pytest.mark.parametrize(
    ("extra", "named"),
    [
        (["--layer", "protein=absent.tsv"], "absent.tsv"),
        (["--layer", "absent.tsv"], "NAME=FILE"),
        (["--layer", "expression=again.tsv"], "given twice"),
        (["--gene-sets", "absent.gmt"], "absent.gmt"),
        (["--label", "gruop"], "Did you mean 'group'"),
        (["--control", "healthy"], "'healthy'"),
        (["--strata", "batch"], "'batch'"),
        (["--only", "arm=z"], "'z'"),
        (["--strata", "batch", "--strata", "arm"], "'batch'"),
        (["--seed", "1", "--seed", "2"], "--seed: it is given twice"),
        (["--sweep", "--no-sweep"], "it is given twice"),
        (["--classes", "arm"], "two outcomes"),
        (["--adjust", "group"], "covariate 'group' fixes the outcome"),
        (["--adjust", "arm", "--preset", "paper"], "--preset paper needs two groups"),
        (["--pathway", "HALLMARK_NOTCH_SIGNALLING"], "HALLMARK_NOTCH_SIGNALING"),
        (["--offset", "protein=1"], "protein"),
        (["--alpha", "5"], "alpha"),
        (["--permutations", "-1"], "permutations"),
        (["--jobs", "0"], "jobs"),
        (["--further-case", "relapse"], "'relapse'"),
    ],
)
def test_a_slip_gets_one_message_that_names_it(pathlier_command, tmp_path, flags, extra, named):
    assert named in refusal(pathlier_command, tmp_path, *flags, *extra)


def test_a_class_too_small(pathlier_command, tmp_path, flags):
    assert "too small" in refusal(pathlier_command, tmp_path, *flags[:3], "--label=rare", "--case=yes")


def test_three_values_need_the_controls_named(pathlier_command, tmp_path, flags):
    assert "--control" in refusal(pathlier_command, tmp_path, *flags[:3], "--label=arm", "--case=a")


def test_no_samples_in_common(pathlier_command, tmp_path, flags, inputs):
    other = tmp_path / "other.tsv"
    other.write_text((inputs / "samples.tsv").read_text().replace("SIM-", "OTHER-"))
    message = refusal(pathlier_command, tmp_path, *flags[:2], *flags[3:], "--samples", other)
    assert "other.tsv" in message
    assert "OTHER-0001" in message


def test_no_genes_in_common(pathlier_command, tmp_path, flags):
    (tmp_path / "sets.gmt").write_text("SET\t\tA\tB\tC\tD\tE\tF\n")
    assert "in common" in refusal(pathlier_command, tmp_path, *flags, "--gene-sets", tmp_path / "sets.gmt")


def test_a_job_that_cannot_fit(pathlier_command, tmp_path, flags, monkeypatch):
    monkeypatch.setattr("pathlier.memory.available_memory", lambda: 10**6)
    assert "GB more memory" in refusal(pathlier_command, tmp_path, *flags)


def test_check_says_what_it_understood(pathlier_command, flags):
    status, out, _ = pathlier_command("check", *flags, "--only", "arm=a", "--only", "arm=B")
    assert status == 0
    assert "expression.tsv" in out
    assert "12 samples whose arm is not" in out
    assert "methylation: case (12 samples) against control (12)" in out


def test_check_names_the_corrections_of_the_analyses_and_reads_external_cohorts(
    pathlier_command, flags, inputs
):
    copies = f"--layer=copy_number={inputs}/copy_number.tsv"
    external = [
        f"--external-layer=expression={inputs}/expression.tsv",
        f"--external-samples={inputs}/samples.tsv",
    ]
    out = pathlier_command("check", *flags, copies, *external).out
    assert "expression: each sample's overall level" in out
    assert "copy_number: log2 ratios become copies" in out
    assert "expression.tsv" in out.partition("External cohort")[2]
    assert "In the analyses" not in pathlier_command("check", *flags, copies, "--preset=paper").out


def test_an_external_cohort_that_is_too_small_stops_the_run_before_it_begins(
    pathlier_command, tmp_path, flags, inputs
):
    few = tmp_path / "few.tsv"
    few.write_text("sample\tgroup\nSIM-0001\tcase\nSIM-0002\tcontrol\n")
    external = [f"--external-layer=expression={inputs}/expression.tsv", f"--external-samples={few}"]
    assert "few.tsv" in refusal(pathlier_command, tmp_path, *flags, *external)


def test_check_offers_columns_when_there_is_no_label(pathlier_command, flags):
    assert "arm: 'a', 'b', 'c'" in pathlier_command("check", *flags[:3]).out


def test_check_refuses_what_run_would(pathlier_command, flags):
    status, out, err = pathlier_command("check", *flags, "--drug-targets", "absent.tsv")
    assert (status, "case (18 samples)" in out, "absent.tsv" in err) == (2, True, True)
