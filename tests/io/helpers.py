import pandas as pd

from pathlier import read_cohort


def table(*ids):
    return pd.DataFrame({"sample": ids, "group": (["case", "control"] * len(ids))[: len(ids)]})


def layer(source, samples=None, name="expression", **options):
    """One layer as a frame."""
    return read_cohort({name: source}, samples, **options).layer(name).to_frame()


def logged(cohort, action):
    return " ".join(entry.text for entry in cohort.log if entry.action == action)


def dropped(cohort, axis):
    return {name for entry in cohort.log if entry.axis == axis for name in entry.names}
