"""The colours of every figure and of the page. They differ in lightness too, for colour-blind readers."""

from collections.abc import Iterable
from colorsys import hls_to_rgb
from itertools import cycle
from typing import Literal

from pathlier.errors import InputError, suggestion

type Colours = Literal["safe", "paper"]

INK = "#1c2530"
MUTED = "#5b6673"
FAINT = "#aab2bc"
RULE = "#dde1e6"
WASH = "#f1f3f5"
ACCENT = "#0b6660"
CASE = "#d1531b"
CONTROL = "#2b7bba"
LOW_TO_HIGH = (CONTROL, "#8d8a80", CASE)

_KNOWN_LAYERS = {"expression": "#dfa21f", "methylation": "#2f9c8b", "copy_number": "#3b2a86"}
_OTHERS = ("#9ad0f0", "#a8325e", "#14602e", "#d9a0c8", "#8c8c8c", "#5a3a10")
_DISTINCT = (  # the layers' colours come last, since a map shows both
    *(CONTROL, CASE, "#14602e", "#d98cb8", "#7cc4ec"),
    *("#5a3a10", "#a4c93f", INK, "#dfa21f", "#3b2a86"),
)


def distinct_colours(count: int) -> list[str]:
    """Colours for classes or strata. Past ten they are spread round the colour wheel, in three shades."""
    if count <= len(_DISTINCT):
        return list(_DISTINCT[:count])
    mixes = (hls_to_rgb(at / count, 0.3 + 0.18 * (at % 3), 0.65) for at in range(count))
    return ["#" + bytes(round(255 * part) for part in mix).hex() for mix in mixes]


def layer_colours(layers: Iterable[str]) -> dict[str, str]:
    """A colour for each layer. The three usual layers keep theirs from study to study."""
    names = list(layers)
    unused = [colour for name, colour in reversed(_KNOWN_LAYERS.items()) if name not in names]
    spare = cycle([*unused, *_OTHERS])
    return {name: _KNOWN_LAYERS.get(name) or next(spare) for name in names}


def wants_paper(colours: str) -> bool:
    if colours not in ("safe", "paper"):
        raise InputError(f"There is no colour scheme {colours!r}. {suggestion(colours, ('safe', 'paper'))}")
    return colours == "paper"
