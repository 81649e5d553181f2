"""The annotation beside a matrix's numbers: which column names the rows, and what is no measurement."""

import re
from itertools import combinations

import numpy as np
import pandas as pd

from pathlier.data.arrays import Bools
from pathlier.io.cytobands import is_symbol
from pathlier.io.hints import Hints
from pathlier.io.journal import Journal
from pathlier.io.tables.columns import (
    ROW_NUMBER_HEADINGS,
    SYMBOL_HEADINGS,
    TRAIT_HEADINGS,
    is_annotation,
    is_summary,
)
from pathlier.io.tables.matrix import Matrix
from pathlier.io.tables.table import heading

_FEWEST_ROWS, _TOP_ROWS, _MOST_MEASURES = 8, 200, 5


def settle_annotation(matrix: Matrix, hints: Hints, journal: Journal) -> Matrix:
    """Put the rows' names first among the labels, and leave only measurements among the values."""
    if _has_ids_first(matrix):
        matrix.to_labels(np.arange(len(matrix.columns)) == 0)
    if _are_whole(matrix).mean() < 0.25 and not any(name in hints.known for name in matrix.columns):
        set_traits_aside(matrix, journal)
    matrix.labels = _names_first(matrix.labels, hints, journal)
    _check_not_long(matrix, journal)
    journal.count("read", "Columns taken as annotation", list(filter(None, matrix.labels.columns[1:])))
    matrix.drop_rows(np.array(list(map(is_summary, matrix.rows))), "Totals and tallies", journal, "")
    matrix.drop_columns(np.array(list(map(is_summary, matrix.columns))), "Totals and tallies", journal, "")
    matrix.drop_columns(pd.Index(matrix.columns) == "", "Columns with no name", journal, "")
    if not matrix.values.size:
        raise journal.error("there are only totals and columns with no name. Name each sample and gene.")
    return matrix


def is_row_numbers(name: object, cells: list[str]) -> bool:
    return heading(name) in ROW_NUMBER_HEADINGS and all(map(str.isdigit, cells))


def set_traits_aside(matrix: Matrix, journal: Journal) -> None:
    """A word such as `relapsed` heads a trait: among symbols in counts, and above whole numbers otherwise."""
    is_word, is_whole = np.array(list(map(_is_word, matrix.columns))), _are_whole(matrix)
    are_symbols = np.mean([name == name.upper() for name in matrix.columns]) > 0.5 and is_word.mean() < 0.5
    if is_whole.mean() < 0.25:
        is_trait = is_word & is_whole & (are_symbols or is_word.mean() < 0.25)
    else:
        is_trait = is_word & are_symbols & (is_whole | is_whole[~is_word].all())
    if len(matrix.values) >= _FEWEST_ROWS and not is_trait.all():
        journal.count("read", "Columns taken as traits", pd.Index(matrix.columns)[is_trait])
        matrix.to_labels(is_trait)


def _is_word(name: str) -> bool:
    if "_" in name and not TRAIT_HEADINGS.isdisjoint(name.lower().split("_")):
        return True
    # Outdated symbols, which is_symbol lacks, have up to seven letters in a row.
    is_spelled_out = name != name.upper() or re.search("[A-Z]{8}", name) is not None
    return is_spelled_out and not re.search(r"\d", name) and not is_symbol(name)


def _are_whole(matrix: Matrix) -> Bools:
    top = matrix.values[:_TOP_ROWS]
    return np.asarray(~(top > np.floor(top)).any(axis=0))


def _has_ids_first(matrix: Matrix) -> bool:
    """Whether only pandas' default index stands before distinct numbers, as `reset_index` leaves IDs."""
    first, (n_rows, n_columns) = matrix.values[:, 0], matrix.values.shape
    if matrix.labels.shape[1] != 1 or n_rows < _FEWEST_ROWS or n_columns < 2 or matrix.rows[:2] != ["0", "1"]:
        return False
    is_whole = _are_whole(matrix)
    is_counted = (first[1:] > first[:-1]).all() or first.max() == first.min() + n_rows - 1
    return len(set(first)) == n_rows and bool(is_whole[0] and (is_counted or is_whole.mean() < 0.25))


def _names_first(labels: pd.DataFrame, hints: Hints, journal: Journal) -> pd.DataFrame:
    """Without empty columns, and led by the one that --id-column names or the first that can name rows."""
    names, cells = list(labels.columns), [labels.iloc[:, at].tolist() for at in range(labels.shape[1])]
    used = [at for at, column in enumerate(cells) if any(column)]
    if (named := hints.pick("id_column", names, journal)) is not None:
        others = [at for at in used if at != named and heading(names[at]) not in SYMBOL_HEADINGS]
        return labels.iloc[:, [named, *others]]
    if not used:
        return pd.DataFrame({"": [str(number) for number in range(1, len(labels) + 1)]}, dtype=object)

    # Row numbers may be IDs themselves, so they yield only to a column that tells most rows apart.
    fewest = len(labels) / 2 if is_row_numbers(names[used[0]], cells[used[0]]) else min(len(labels) / 2, 10)

    def unfitness(at: int) -> tuple[bool, bool, bool]:
        is_varied = is_annotation(names[at]) or len(set(cells[at])) > fewest
        return heading(names[at]) in TRAIT_HEADINGS, not is_varied, is_row_numbers(names[at], cells[at])

    return labels.iloc[:, sorted(used, key=unfitness)]


def _check_not_long(matrix: Matrix, journal: Journal) -> None:
    """Refuse a table whose rows only a pair of columns tells apart, as a gene and a sample do."""
    if len(matrix.columns) > _MOST_MEASURES or (n_rows := len(matrix.values)) < _FEWEST_ROWS:
        return
    columns = [(name, matrix.label(at)) for at, name in enumerate(matrix.labels.columns)]
    repeating = [(name, cells) for name, cells in columns if not is_row_numbers(name, cells)]
    if all(2 * len(set(cells)) <= n_rows for _, cells in repeating):
        for (first, left), (second, right) in combinations(repeating, 2):
            if len(set(zip(left, right, strict=True))) > 0.9 * n_rows:
                raise journal.error(
                    f"there is a row for each {first!r} and {second!r}. To have it read as a long table, "
                    "call its columns gene, sample and value."
                )
