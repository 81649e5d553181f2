"""Small pieces of sentences that the whole report shares."""

import math
from collections.abc import Callable
from typing import Any, Literal, Self

from pathlier.data import Result
from pathlier.data.design import OutcomeFacts
from pathlier.inference.intervals import Estimate
from pathlier.plots.selection import follows_paper
from pathlier.plots.wording import auc_span, auc_text, measure_label, p_text
from pathlier.report.content import ReportContent

type Rule = Literal["decoys", "paper", "version_1"]
"""What `significant` means. In a folder of version 1, `p_specific` stood where `q_specific` does now."""


class ShownEstimate(Estimate):
    """A figure and its 95% interval, to be written. Any of them may be NaN."""

    @classmethod
    def of(cls, row: Any, name: str, stem: str = "") -> Self:
        """From the columns `name`, `<stem>_low` and `<stem>_high`. The stem is the name unless given."""
        return cls(*(row.get(key, math.nan) for key in (name, f"{stem or name}_low", f"{stem or name}_high")))

    @property
    def is_known(self) -> bool:
        return not math.isnan(self.value)

    def text(self, write: Callable[[float], str] = auc_text) -> str:
        """Such as "0.71 (0.61 to 0.78)"."""
        return f"{write(self.value)} ({span})" if (span := self.span(write)) else write(self.value)

    def span(self, write: Callable[[float], str] = auc_text) -> str:
        if math.isnan(self.low) or math.isnan(self.high):
            return ""
        if write is auc_text:
            return auc_span(self.low, self.high)
        return f"{write(self.low)} to {write(self.high)}"


def sentences(*parts: str | bool | None) -> str:
    return " ".join(part for part in parts if isinstance(part, str) and part)


def p_equals(name: str, p: float) -> str:
    return f"{name} = {p_text(p)}".replace("= <", "<")


def signed(difference: float) -> str:
    return f"{difference:+z.3f}"


def ratio_text(ratio: float) -> str:
    if math.isinf(ratio):
        return "∞"
    return f"{ratio:.2f}" if ratio < 10 else f"{ratio:,.0f}"


def cohort_name(name: str) -> str:
    """The command line calls its one external cohort "external"."""
    return "the external cohort" if name == "external" else name


def measure_name(outcome: OutcomeFacts) -> str:
    return measure_label(outcome["measure"])


def rule_of(content: ReportContent, result: Result) -> Rule:
    if follows_paper(result):
        return "paper"
    return "version_1" if content.run["analysed_at_version"] == 1 else "decoys"
