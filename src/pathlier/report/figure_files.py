"""Drawing a report's figures, and saving each as SVG and PNG."""

import threading
import warnings
from base64 import b64encode
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from PIL import Image

from pathlier.forking import Forked, can_fork
from pathlier.parallel import Jobs, thread_count
from pathlier.progress import report_progress

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.figure import Figure

DPI = 300
_MOST_WORKERS = 4
_LABEL = "Drawing the figures"


class Planned(NamedTuple):
    """`name` becomes the file name. It is never made from the user's text, so it is safe and unique."""

    name: str
    section: str
    draw: Callable[[], Artist]
    title: str
    caption: str


class Drawn(NamedTuple):
    """A figure for the page. `source` is its SVG as a data address, and its size is in points."""

    plan: Planned
    number: int
    source: str
    width: int
    height: int


class _Rendered(NamedTuple):
    svg: bytes
    png: bytes
    pixels: tuple[int, int]


type MakePart = Callable[[Any], Any]
"""Makes a slow part of a page from the report's content."""


class Painter:
    """Makes each figure and slow part of a page once, in the background so that other work can go on."""

    def __init__(self, jobs: Jobs, *, simulated: bool) -> None:
        self._workers, self._simulated = min(thread_count(jobs), _MOST_WORKERS), simulated
        self._waits: dict[str | MakePart, Callable[[], Any]] = {}
        self._matplotlib = threading.Lock()  # it is not thread-safe, but compressing a picture is

    def __enter__(self) -> Self:
        self._exits = ExitStack()
        self._exits.enter_context(warnings.catch_warnings())
        # With no font for a letter the PNG shows a box, but the SVG and so the page keep the text.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        self._threads = ThreadPoolExecutor(min(self._workers, 2))
        self._exits.callback(self._threads.shutdown, cancel_futures=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def start(self, plans: Iterable[Planned], parts: Iterable[MakePart] = (), content: object = None) -> None:
        """Begin those that were not begun before."""
        tasks: dict[str | MakePart, Callable[[], Any]] = {make: partial(make, content) for make in parts}
        tasks |= {plan.name: partial(self._render, plan) for plan in plans}
        tasks = {key: task for key, task in tasks.items() if key not in self._waits}
        if self._workers > 1 and can_fork():
            forked = self._exits.enter_context(Forked(list(tasks.values()), self._workers))
            self._waits |= {key: partial(forked.result, place) for place, key in enumerate(tasks)}
        else:
            self._waits |= {key: self._threads.submit(task).result for key, task in tasks.items()}

    def part[Part](self, make: Callable[[Any], Part]) -> Part:
        """What `make` gave for the content that it was first started with."""
        made: Part = self._waits.pop(make)()
        return made

    def save(self, plans: list[Planned], folder: Path) -> tuple[list[Drawn], list[str]]:
        """The figures that were saved, and a message for each that could not be drawn."""
        folder.mkdir(parents=True, exist_ok=True)
        self.start(plans)
        drawn: list[Drawn] = []
        problems = []
        for done, plan in enumerate(plans):
            report_progress(_LABEL, done, len(plans))
            try:
                svg, png, pixels = self._waits.pop(plan.name)()
            except Exception as error:  # one picture must not cost a study its report
                problems.append(f"The figure {plan.name} could not be drawn: {type(error).__name__}: {error}")
                warnings.warn(problems[-1], stacklevel=2)
                continue
            (folder / f"{plan.name}.svg").write_bytes(svg)
            (folder / f"{plan.name}.png").write_bytes(png)
            source = "data:image/svg+xml;base64," + b64encode(svg).decode()
            drawn.append(Drawn(plan, len(drawn) + 1, source, *(side * 72 // DPI for side in pixels)))
        report_progress(_LABEL, len(plans), len(plans))
        return drawn, problems

    def _render(self, plan: Planned) -> _Rendered:
        with self._matplotlib:
            figure, svg, pixels = draw_figure(plan, simulated=self._simulated), BytesIO(), BytesIO()
            figure.savefig(svg, format="svg", dpi=DPI, metadata={"Date": None})
            figure.savefig(pixels, format="rgba", dpi=DPI)
        width = int(figure.get_figwidth() * DPI)
        size = (width, pixels.tell() // (4 * width))
        return _Rendered(svg.getvalue(), _png(pixels.getvalue(), size), size)


def save_figures(
    plans: list[Planned], folder: Path, jobs: Jobs, *, simulated: bool
) -> tuple[list[Drawn], list[str]]:
    with Painter(jobs, simulated=simulated) as painter:
        return painter.save(plans, folder)


def draw_figure(plan: Planned, *, simulated: bool) -> Figure:
    from pathlier.plots.canvas import StyledFigure, mark_simulated

    figure = plan.draw().figure
    assert isinstance(figure, StyledFigure)
    if simulated:
        mark_simulated(figure)
    return figure


def _png(pixels: bytes, size: tuple[int, int]) -> bytes:
    file = BytesIO()
    Image.frombytes("RGB", size, pixels, "raw", "RGBX").save(file, "png", dpi=(DPI, DPI), compress_level=1)
    return file.getvalue()
