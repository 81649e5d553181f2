import re
from pathlib import Path

import pathlier


def test_every_public_name_loads_and_is_documented():
    documented = set(re.findall(r"`(\w+)", (Path(__file__).parents[1] / "docs" / "api.md").read_text()))
    for name in pathlier.__all__:
        assert getattr(pathlier, name).__name__.endswith(name)
        assert name in documented
