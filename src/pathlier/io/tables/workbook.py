"""One sheet of a workbook as tab-separated text, so that the one table reader serves it too."""

import csv
import io
import re
import zipfile
from pathlib import Path

from pathlier.io.hints import Hints
from pathlier.io.journal import Journal
from pathlier.io.options import SAMPLE_TABLE

MAX_WORKBOOK_BYTES = 10**9
MAX_SHEET_CELLS = 100_000_000

_LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,7})"')


def is_workbook(path: Path) -> bool:
    """Sequencing centres deliver plain text under the name .xls, so the first bytes count too."""
    if path.suffix.lower() not in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"):
        return False
    with path.open("rb") as file:
        return file.read(2) in (b"PK", b"\xd0\xcf")


def sheet_lines(path: Path, journal: Journal, hints: Hints) -> list[str]:
    """The sheet that --sheet names, or else the first visible one that has cells."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    _check_size(path, journal)
    merges = path.suffix.lower() != ".ods"
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = book.sheet_names
            shown = [
                sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
            ]
            place = hints.pick("sheet", names, journal, len(shown) > 1 and hints.layer != SAMPLE_TABLE)
            choices = shown if place is None else [names[place]]
            sheets = (book.get_sheet_by_name(name, load_merged_cells=merges) for name in choices)
            sheet = next((sheet for sheet in sheets if sheet.start), None)
    except CalamineError as error:
        raise journal.error(f"the workbook cannot be opened ({error}). Save it again as .xlsx.") from None
    if sheet is None:
        raise journal.error("the sheet is empty. Name one that has cells with --sheet.")
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else []:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    if len(names) > 1 and not journal.entries:  # some formats open their file twice
        journal.source += f" (sheet {sheet.name!r}{'; --sheet chooses another' * (place is None)})"
        journal.count("dropped", "Other sheets", [name for name in names if name != sheet.name])
    text, first = io.StringIO(), sheet.start[1] if sheet.start else 0
    csv.writer(text, delimiter="\t").writerows(map(cell_text, row[first:]) for row in rows)
    return text.getvalue().split("\r\n")


def cell_text(cell: object) -> str:
    """A typed cell on one line. Spreadsheets and pandas hold the ID 7 as 7.0."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else str(cell)
    return str(cell).replace("\n", " ").replace("\r", " ").strip()


def _check_size(path: Path, journal: Journal) -> None:
    """A sheet is held as a full grid, so one stray cell far away can take all memory."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise journal.error("the workbook is over the limit of 1 GB once unpacked. Save it as text.")
        lasts = [_LAST_CELL.search(archive.open(name).read(4096)) for name in archive.namelist()]
    for letters, rows in (last.groups() for last in lasts if last):
        columns = sum(26**place * (letter - ord("A") + 1) for place, letter in enumerate(letters[::-1]))
        if columns * int(rows) > MAX_SHEET_CELLS:
            raise journal.error(
                f"a sheet reaches to cell {(letters + rows).decode()}, over the limit of "
                f"{MAX_SHEET_CELLS:,} cells. Delete any stray cells, or save the sheet as text."
            )
