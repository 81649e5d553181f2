from dataclasses import replace

import numpy as np
import pandas as pd

from pathlier.data import Design


def make_design(is_case, patients=None, strata=None, measured=None):
    n = len(is_case)
    measured = np.ones((1, n), bool) if measured is None else np.array(measured, bool)
    return replace(
        Design.independent(np.array(is_case, bool)),
        samples=pd.Index([f"s{index:03d}" for index in range(n)]),
        patients=np.arange(n) if patients is None else np.array(patients),
        strata=np.zeros(n, int) if strata is None else np.array(strata),
        layers=tuple(f"layer{index}" for index in range(len(measured))),
        measured=measured,
    )
