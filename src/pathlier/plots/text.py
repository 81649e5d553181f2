"""The figures' fonts, and fitting text into a width."""

from collections.abc import Sequence
from functools import cache

from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.textpath import text_to_path

from pathlier.plots.wording import printable

TEXT_SIZE = 8.0
SMALL = 7.0

# matplotlib takes each letter from the first of these fonts that has it, and complains of any that is absent.
_WANTED = (
    *("Arial", "Liberation Sans", "DejaVu Sans"),
    *("Noto Sans CJK JP", "Noto Sans Devanagari", "Noto Sans Bengali", "Noto Sans Thai"),  # Linux
    *("Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI", "Leelawadee UI"),
)
_INSTALLED = {font.name for font in fontManager.ttflist if font.weight == 400}
FONTS = [*(name for name in _WANTED if name in _INSTALLED), "sans-serif"]


@cache
def _letter_width(letter: str) -> float:
    font = FontProperties(family=FONTS, size=100)
    between, bare = (
        text_to_path.get_text_width_height_descent(s, font, False)[0] for s in (f"|{letter}|", "||")
    )
    return (between - bare) / 100


def text_width(text: str, size: float = TEXT_SIZE) -> float:
    """In inches, without kerning."""
    return sum(map(_letter_width, text)) * size / 72


def fit(name: object, inches: float, size: float = TEXT_SIZE) -> str:
    """The name, cut in the middle if it is too wide: related names often differ only at the end."""
    text = shown = printable(name)
    kept = min(len(text), 300)
    while kept > 2 and (width := text_width(shown, size)) > inches:
        kept = max(min(kept - 1, int(kept * inches / width) + 2), 2)
        tail = max(kept // 3, 1)
        shown = f"{text[: kept - tail].rstrip()}…{text[-tail:].lstrip()}"
    return shown


def wrap(name: object, inches: float, size: float = TEXT_SIZE) -> str:
    """The name on at most two lines."""
    words = printable(name).split(" ")
    count = len(words)
    while count > 1 and text_width(" ".join(words[:count]), size) > inches:
        count -= 1
    return "\n".join(fit(" ".join(line), inches, size) for line in (words[:count], words[count:]) if line)


def widest(labels: Sequence[str], size: float = SMALL) -> float:
    return max((text_width(label, size) for label in labels), default=0.0)
