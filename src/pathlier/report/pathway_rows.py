"""The pathways of the outlier and graph analyses, joined and ranked as one list."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import pandas as pd

from pathlier.report.content import ReportContent

Row: TypeAlias = Mapping[Hashable, Any]


@dataclass(eq=False)
class PathwayRow:
    """A pathway, for one class, in its strongest direction or in another in which it is a finding.

    Attributes:
        target: The class, or "" where the outcome has none.
        outliers, graph: Its rows of those results' `pathways`, or empty where the analysis did not run.
        predicts: Whether graph learning found it. Only the row of its strongest direction says so.
        leader: The stronger finding that it is folded under.
        replication: Its rows of the checks in external cohorts.
    """

    pathway: str
    target: str
    outliers: Row = field(default_factory=dict)
    graph: Row = field(default_factory=dict)
    predicts: bool = False
    leader: PathwayRow | None = None
    replication: list[Row] = field(default_factory=list)

    @property
    def direction(self) -> str:
        return str(self.outliers["direction"]) if is_tested(self.outliers) else ""

    @property
    def is_deregulated(self) -> bool:
        return bool(self.outliers.get("significant"))

    @property
    def is_finding(self) -> bool:
        return self.is_deregulated or self.predicts

    @property
    def is_tested(self) -> bool:
        return is_tested(self.outliers) or bool(self.graph.get("tested"))


def is_tested(outlier_row: Row) -> bool:
    return bool(outlier_row.get("evidence"))


def pathway_rows(content: ReportContent) -> list[PathwayRow]:
    """The distinct findings, then those folded under them, then the rest. Each part is best first."""
    rows: list[PathwayRow] = []
    strongest: dict[tuple[str, str], PathwayRow] = {}
    if content.outliers is not None:
        table = content.outliers.pathways
        is_repeat = table.duplicated([name for name in ("pathway", "class") if name in table])
        for record in records(table[table["significant"] | ~is_repeat]):
            rows.append(PathwayRow(*_key(record), outliers=record))
            strongest.setdefault(_key(record), rows[-1])
    predicting = []
    for record in [] if content.graph is None else records(content.graph.pathways):
        if _key(record) not in strongest:
            rows.append(strongest.setdefault(_key(record), PathwayRow(*_key(record))))
        row = strongest[_key(record)]
        row.graph, row.predicts = record, record["significant"]
        predicting += [row] if row.predicts else []
    for row in rows:
        row.graph = strongest[row.pathway, row.target].graph
    _fold(rows)
    _add_replication(rows, content)
    leading = [row for row in rows if row.is_deregulated and row.leader is None]
    places = [*_places_by_class(leading), *_places_by_class(predicting)]
    ranked = [row for _, row in sorted(places, key=lambda each: each[0])]
    return list(dict.fromkeys([*ranked, *(row for row in rows if row.is_finding), *rows]))


def records(table: pd.DataFrame) -> list[Row]:
    """As `to_dict("records")`, and several times quicker on long tables."""
    columns = [table[name].tolist() for name in table.columns]
    return [dict(zip(table.columns.tolist(), values, strict=True)) for values in zip(*columns, strict=True)]


def _key(record: Row) -> tuple[str, str]:
    return record["pathway"], record.get("class", "")


def _fold(rows: list[PathwayRow]) -> None:
    """A group's leader comes first in the table. What graph learning found stands on its own."""
    leaders: dict[tuple[str, str, str], PathwayRow] = {}
    for row in (row for row in rows if row.is_deregulated):
        group = row.outliers["group"] or row.pathway
        if group == row.pathway:
            leaders[group, row.target, row.direction] = row
            leaders.setdefault((group, row.target, ""), row)
        elif not row.predicts:
            row.leader = leaders.get((group, row.target, row.direction), leaders.get((group, row.target, "")))


def _add_replication(rows: list[PathwayRow], content: ReportContent) -> None:
    by_name = {(row.pathway, row.target, row.direction): row for row in rows if row.is_deregulated}
    by_name |= {(row.pathway, row.target, ""): row for row in rows if row.predicts}
    for check in [] if content.replication is None else records(content.replication.findings):
        by_name[
            *_key(check), check["direction"] if check["analysis"] == "outliers" else ""
        ].replication.append(check)


def _places_by_class(rows: Iterable[PathwayRow]) -> Iterable[tuple[int, PathwayRow]]:
    """Counting within each class keeps one class from filling the top of the list."""
    seen = Counter[str]()
    for row in rows:
        seen[row.target] += 1
        yield seen[row.target], row
