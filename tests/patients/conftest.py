from dataclasses import replace

import pandas as pd
import pytest

import pathlier

DRUGS = pd.DataFrame(
    {"gene": ["NOTCH1", "JAG1", "HER2"], "drug": ["brontictuzumab", "<b>anti-JAG1</b>", "trastuzumab"]}
)


@pytest.fixture(scope="session")
def simulation():
    """SIM-0001 to SIM-0030 are cases. The controls from SIM-0091 on are kept out of the study."""
    planted = {"HALLMARK_NOTCH_SIGNALING": pathlier.Effect(hits=3)}
    return pathlier.simulate_cohort(30, 120, n_genes=900, planted=planted)


@pytest.fixture(scope="session")
def study(simulation):
    """SIM-0090 has no label, and SIM-0002 no methylation."""
    cohort = simulation.cohort.select(samples=simulation.cohort.samples.index[:90])
    methylation = cohort.layers["methylation"].select(samples=cohort.samples.index.drop("SIM-0002"))
    cohort = replace(
        cohort,
        layers=cohort.layers | {"methylation": methylation},
        samples=cohort.samples.assign(group=cohort.samples["group"].iloc[:-1]),
        patients=cohort.samples["patient"],
    )
    return pathlier.run_study(
        cohort,
        simulation.contrast,
        simulation.gene_sets,
        analyses=["outliers", "biomarker"],
        biomarker={"whole_genome": True, "layer": "expression", "k": 5},
        permutations=200,
        drug_targets=DRUGS,
        jobs=1,
    )


@pytest.fixture(scope="session")
def folder(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("patients") / "results"
    study.save(folder, jobs=1)
    return folder


@pytest.fixture(scope="session")
def files_of(simulation):
    """A sample's values in each layer, as Series under another name."""
    frames = {name: layer.to_frame() for name, layer in simulation.cohort.layers.items()}
    return lambda sample: {name: frame[sample].rename("new") for name, frame in frames.items()}
