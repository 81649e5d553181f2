"""Writing a page: one file that opens offline, with its style, scripts, data and figures inside."""

import json
import zlib
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from pathlier.plots import palette, wording

_COLOURS = ("INK", "MUTED", "FAINT", "RULE", "WASH", "ACCENT", "CASE", "CONTROL")
_FILTERS = (
    wording.counted,
    wording.first_few,
    wording.joined,
    wording.layer_label,
    wording.p_text,
    wording.percent,
    wording.split_pathway,
    wording.capitalised,
)


def write_page(
    path: Path,
    template: str,
    *,
    scripts: Sequence[str] = (),
    data: Mapping[str, Any] | None = None,
    figures: Sequence[Any] = (),
    simulated: bool = False,
    **context: Any,
) -> Path:
    """Fill a template that extends base.html. All text is escaped.

    Args:
        scripts: Files of assets/, which run after text.js and can read `data` as `pageData`.
        figures: As `save_figures` returns them. `parts.gallery(section)` shows those of one section.
    """
    style = _style()
    script = '"use strict";\n' + "\n".join(map(_asset, ("text.js", "frame.js", *scripts)))
    policy = (
        f"default-src 'none'; img-src data:; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    frame = {"style": Markup(style), "script": Markup(script), "policy": policy, "simulated": simulated}
    page = _templates().get_template(template).render(data=data or {}, figures=figures, **frame, **context)
    path.write_text(page, encoding="utf-8", errors="replace", newline="\n")
    return path


def macro(template: str, name: str) -> Callable[..., str]:
    """A template's macro, which gives HTML."""
    found: Callable[..., str] = getattr(_templates().get_template(template).module, name)
    return found


def packed(content: bytes) -> str:
    """Compressed, as text for a page's data. The script's `unpacked` gives the bytes back."""
    return b64encode(zlib.compress(content, 5)).decode()


def _style() -> str:
    variables = "".join(f"--{name.lower()}: {getattr(palette, name)}; " for name in _COLOURS)
    return f":root {{ {variables}}}\n{_asset('page.css')}{_asset('patient.css')}"


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("pathlier.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {write.__name__: write for write in _FILTERS}
    templates.filters |= {
        "thousands": "{:,}".format,
        "setting": lambda value: json.dumps(value, ensure_ascii=False),
    }
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return templates


def _asset(name: str) -> str:
    return (files("pathlier.report") / "assets" / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    """The page's security policy lets only its own script and style run."""
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
