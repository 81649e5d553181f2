"""The pathways of the outlier and graph analyses, joined and ranked as one list."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from pathlier.plots.selection import follows_paper, row_keys
from pathlier.report.content import ReportContent

if TYPE_CHECKING:
    from pathlier.outliers.result import OutlierResult

type Row = Mapping[Hashable, Any]


@dataclass(eq=False)
class PathwayRow:
    """A pathway, for one class, in its strongest direction.

    Attributes:
        target: The class, or "" where the outcome has none.
        outliers, graph: Its rows of those results' `pathways`, or empty where the analysis did not run.
        position: That of its row in the outliers' table.
        found_as: Every direction in which the pathway is an outlier finding.
        predicts: Whether graph learning found it. Only the row of its strongest direction says so.
        leader: The stronger finding that it is folded under.
        replication: Its rows of the checks in external cohorts.
    """

    pathway: str
    target: str
    outliers: Row = field(default_factory=dict)
    graph: Row = field(default_factory=dict)
    position: int = -1
    found_as: list[str] = field(default_factory=list)
    predicts: bool = False
    leader: PathwayRow | None = None
    replication: list[Row] = field(default_factory=list)

    @property
    def direction(self) -> str:
        return str(self.outliers["direction"]) if is_tested(self.outliers) else ""

    @property
    def genes(self) -> list[str]:
        """Its leading genes."""
        return listed(self.outliers.get("driver_genes"))

    @property
    def is_deregulated(self) -> bool:
        return bool(self.outliers.get("significant"))

    @property
    def is_finding(self) -> bool:
        return self.is_deregulated or self.predicts

    @property
    def shortfall(self) -> tuple[float, float]:
        """How far it is from being a finding of either analysis: its worse test, then its adjusted p."""
        tests = [(each["p_adjusted"], each["q_specific"]) for each in (self.outliers, self.graph) if each]
        return min(((max(p, q), p) for p, q in tests if not math.isnan(p)), default=(math.inf, math.inf))

    @property
    def is_tested(self) -> bool:
        return is_tested(self.outliers) or bool(self.graph.get("tested"))


def is_tested(outlier_row: Row) -> bool:
    return bool(outlier_row.get("evidence"))


def listed(names: object) -> list[str]:
    """The names in a table's cell, which may be empty."""
    return names.split(", ") if isinstance(names, str) and names else []


def pathway_rows(content: ReportContent) -> list[PathwayRow]:
    """The distinct findings, then those folded under them, then the rest. Each part is best first."""
    rows = [] if content.outliers is None else _outlier_rows(content.outliers)
    strongest = {(row.pathway, row.target): row for row in reversed(rows)}
    predicting = []
    for record in [] if content.graph is None else records(content.graph.pathways):
        if _key(record) not in strongest:
            rows.append(strongest.setdefault(_key(record), PathwayRow(*_key(record))))
        row = strongest[_key(record)]
        row.graph, row.predicts = record, record["significant"]
        predicting += [row] if row.predicts else []
    for row in rows:
        row.graph = strongest[row.pathway, row.target].graph
    finding = _finding_finder(rows)
    _fold(rows, finding)
    for check in [] if content.replication is None else records(content.replication.findings):
        if checked := finding(*_key(check), check["direction"]):
            checked.replication.append(check)
    leading = [row for row in rows if row.is_deregulated and row.leader is None]
    predicting = [row for row in predicting if row.leader is None]
    # Two outlier findings for each of the graph's, whose direction is less certain.
    places = [*_places_by_class(leading), *((2 * at, row) for at, row in _places_by_class(predicting))]
    ranked = [row for _, row in sorted(places, key=lambda each: each[0])]
    return list(dict.fromkeys([*ranked, *(row for row in rows if row.is_finding), *rows]))


def records(table: pd.DataFrame) -> list[Row]:
    """As `to_dict("records")`, and several times quicker on long tables."""
    columns = [table[name].tolist() for name in table.columns]
    return [dict(zip(table.columns.tolist(), values, strict=True)) for values in zip(*columns, strict=True)]


def _key(record: Row) -> tuple[str, str]:
    return record["pathway"], record.get("class", "")


def _outlier_rows(outliers: OutlierResult) -> list[PathwayRow]:
    """A pathway's first finding, or else its row with the least p. One found both ways keeps both."""
    table = outliers.pathways
    keys = row_keys(table)
    chance = table["p_bonferroni" if follows_paper(outliers) else "p_adjusted"].mask(table["significant"], -1)
    is_repeat = table.loc[chance.sort_values(kind="stable").index].duplicated(keys).sort_index()
    is_signed = table["significant"] & (table["direction"] != "mixed")
    is_both = is_signed & (is_signed.groupby([table[key] for key in keys]).transform("sum") > 1)
    directions = defaultdict[tuple[str, str], list[str]](list)
    for record in records(table.loc[table["significant"], [*keys, "direction"]]):
        directions[_key(record)].append(record["direction"])
    kept = table[~is_repeat | is_both]
    return [
        PathwayRow(*_key(record), outliers=record, position=position, found_as=directions[_key(record)])
        for position, record in zip(kept.index, records(kept), strict=True)
    ]


def _finding_finder(rows: list[PathwayRow]) -> Callable[[str, str, str], PathwayRow | None]:
    """Gives the row of a pathway and class in a direction, or else their first."""
    findings = [row for row in reversed(rows) if row.is_finding]
    exact = {(row.pathway, row.target, row.direction): row for row in findings}
    first = {(row.pathway, row.target): row for row in findings}
    return lambda pathway, target, direction: exact.get(
        (pathway, target, direction), first.get((pathway, target))
    )


def _fold(rows: list[PathwayRow], finding: Callable[[str, str, str], PathwayRow | None]) -> None:
    """Give each finding its group's leader. If that does not predict, the first that does leads too."""
    predictors: dict[PathwayRow, PathwayRow] = {}
    for row in (row for row in rows if row.is_deregulated):
        leader = finding(row.outliers["group"], row.target, row.direction)
        if leader is None or leader.pathway == row.pathway:
            continue
        leader = leader.leader or leader
        if row.predicts and not leader.predicts:
            leader = predictors.setdefault(leader, row)
        row.leader = None if leader is row else leader


def _places_by_class(rows: Iterable[PathwayRow]) -> Iterable[tuple[int, PathwayRow]]:
    """The classes take turns, and so do each one's higher and lower pathways, so that none fills the top."""
    seen = Counter[tuple[str, bool]]()
    for row in rows:
        is_low = row.direction == "silencing"
        own, other = seen[row.target, is_low], seen[row.target, not is_low]
        seen[row.target, is_low] += 1
        # With two groups there are no turns: a row follows all that came before it.
        yield (2 * own + (other > own) if row.target else own + other) + 1, row
