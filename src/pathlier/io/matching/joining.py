"""The cohort's one sample table, from the tables given and those that the layers carry."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from pathlier.data.labels import is_missing, label_key
from pathlier.errors import listing
from pathlier.io.barcodes import parse_barcode
from pathlier.io.journal import Journal
from pathlier.io.matching.sample_ids import KnownSamples, sample_key
from pathlier.io.sample_table import SampleTable, class_table, id_role
from pathlier.io.tables.columns import PATIENT_HEADINGS, PERSON_HEADINGS
from pathlier.io.tables.table import find_column, heading, texts
from pathlier.io.tables.text import PathLike, extension


def join_tables(tables: Sequence[SampleTable], names: list[str]) -> tuple[pd.DataFrame, Journal]:
    """A row for each sample that the layers name, and the journal of the table that gives the IDs."""
    tables = _stacked(tables)
    scores = [table.best_column(names) for table in tables]
    first = max(range(len(tables)), key=lambda place: scores[place][0])
    main, (score, column) = tables[first], scores[first]
    if not score:
        shown = next((name for name in main.id_columns if name), column)
        raise main.journal.error(
            f"no column has any sample of the layers. They have {listing(names, 3)}, while column {shown!r} "
            f"has {listing(main.id_columns[shown], 3)}. Use the same sample IDs in every file. If "
            "they are elsewhere in a file, say where with --samples-in, --id-column or --sheet."
        )
    main.check_unrivalled(column, names)
    samples = _rows_of_samples(main, column, names)
    parts = [samples if table is main else _joined(table, samples, column) for table in tables]
    return _combined(parts), main.journal


def read_rows_for(path: PathLike, names: list[str]) -> pd.DataFrame:
    """The sample table's row for each of these samples that it has, matched as a cohort's samples are."""
    table = class_table(path, names) if extension(path) == ".cls" else SampleTable.read(path)
    table = table.with_samples_in_rows([names])
    frame = join_tables([table], names)[0]
    # A patient's stage or outcome is no label for their normal tissue.
    own = KnownSamples(table.id_columns[table.best_column(names)[1]])
    normals = [
        name for name in frame.index if (b := parse_barcode(name)) and b.is_normal and not own.match(name)
    ]
    for name in frame.columns.intersection(table.frame.columns):
        frame[name] = frame[name].mask(frame.index.isin(normals))
    known = KnownSamples(frame.index)
    rows = {name: match.id for name in names if (match := known.match(name))}
    return frame.loc[list(rows.values())].set_axis(pd.Index(list(rows), name="sample"))


def bare_table(names: list[str]) -> SampleTable:
    """The table of layers that come with none: their samples, and what barcodes say of them."""
    ids: dict[str, str] = {}
    for name in names:
        barcode = parse_barcode(name)
        ids.setdefault(barcode.patient if barcode else sample_key(name), barcode.patient if barcode else name)
    return SampleTable(pd.DataFrame({"sample": list(ids.values())}), Journal(None, "the sample table"))


def patients_of(samples: pd.DataFrame, journal: Journal) -> pd.Series | None:
    """Each sample's patient: from its barcode, or else from a column such as PATIENT_ID."""
    barcodes = [parse_barcode(name) for name in samples.index]
    patients = pd.Series([barcode and barcode.patient for barcode in barcodes], samples.index, dtype=object)
    origin = "barcodes"
    headings = list(map(heading, samples.columns))
    places = (headings.index(name) for name in (*PATIENT_HEADINGS, *PERSON_HEADINGS) if name in headings)
    place = next((place for place in places if not _is_yes_or_no(samples.iloc[:, place])), None)
    if patients.isna().any() and place is not None:
        named = [None if is_missing(cell) else cell.upper() for cell in texts(samples.iloc[:, place])]
        patients = patients.where(patients.notna(), pd.Series(named, samples.index, dtype=object))
        origin = f"column {samples.columns[place]!r}"
    if patients.isna().all():
        return None
    journal.add("matched", f"{patients.nunique():,} patients, from {origin}.")
    return patients.rename("patient").rename_axis("sample")


def _is_yes_or_no(column: pd.Series) -> bool:
    """A column called "patient" may tell patients from healthy donors."""
    return column.nunique() <= 2 and column.count() > 4


def _stacked(tables: Sequence[SampleTable]) -> list[SampleTable]:
    """Tables with the same columns, such as those of two cancers, are parts of one."""
    stacked: dict[tuple[str, ...], SampleTable] = {}
    for table in tables:
        key = tuple(table.frame.columns)
        above = stacked.get(key)
        stacked[key] = replace(above, frame=pd.concat([above.frame, table.frame])) if above else table
    return list(stacked.values())


def _rows_of_samples(table: SampleTable, column: str, names: list[str]) -> pd.DataFrame:
    """The rows that describe these samples. A patient's row is repeated for each kind of sample."""
    ids, journal = table.id_columns[column], table.journal
    known = KnownSamples(ids)
    rows = {name: row for name in names if (row := known.row(name))}
    frame = table.indexed(column, rows.values())
    journal.add("matched", f"The sample IDs are in {f'column {column!r}' if column else 'the row names'}.")
    unused = [name for name in dict.fromkeys(ids) if name and name not in frame.index]
    journal.count("dropped", "Rows that no layer has", unused, "samples")
    barcodes = {name: barcode for name in rows if (barcode := parse_barcode(name))}
    through_patient = {barcodes[name].sample: rows[name] for name in barcodes if not known.match(name)}
    if not through_patient:
        return frame
    # A layer that names patients means their tumours, so a patient's own row stays only if there is none.
    with_tumour = {rows[name] for name, barcode in barcodes.items() if barcode.is_tumour}
    own = {rows[name] for name in rows if known.match(name)} - (with_tumour & set(through_patient.values()))
    sources = {name: name for name in frame.index if name in own} | dict(sorted(through_patient.items()))
    journal.add("matched", f"Samples that take their patient's row: {len(through_patient):,}.")
    return _with_sample_types(frame.loc[list(sources.values())].set_axis(list(sources)))


def _with_sample_types(samples: pd.DataFrame) -> pd.DataFrame:
    barcodes = [parse_barcode(name) for name in samples.index]
    tissues = [
        None if not b else "normal" if b.is_normal else "tumour" if b.is_tumour else None for b in barcodes
    ]
    added = {"tissue": tissues, "sample_type": [barcode and barcode.sample_type for barcode in barcodes]}
    present = set(map(label_key, samples.columns))
    return samples.join(pd.DataFrame(added, samples.index).drop(columns=list(present), errors="ignore"))


def _joined(table: SampleTable, samples: pd.DataFrame, id_column: str) -> pd.DataFrame:
    """The table's rows in the order of `samples`, through their IDs or a column that both have."""
    key, column = _join_columns(table, samples, id_column)
    known = KnownSamples(table.id_columns[column])
    rows = [known.row(cell) for cell in (samples.index if key == id_column else texts(samples[key]))]
    own, other = (repr(name) if name else "row names" for name in (column, key))
    table.journal.add("matched", f"Joined by its {own} to the other table's {other}.")
    lacking = [name for name, row in zip(samples.index, rows, strict=True) if row is None]
    table.journal.count("warning", "Samples that this table lacks", lacking)
    return table.indexed(column, filter(None, rows)).reindex(rows).set_axis(samples.index)


def _join_columns(table: SampleTable, samples: pd.DataFrame, id_column: str) -> tuple[str, str]:
    """The column of `samples` and the column of `table` that name the same things."""
    keys = {id_column: list(samples.index)}
    for name in sorted(samples.columns, key=lambda name: id_role(name) != "patient"):
        cells = texts(samples[name])
        is_named_id = find_column([name], (*PATIENT_HEADINGS, "fileid")) is not None
        is_unique = samples[name].dtype.kind not in "iuf" and len(set(cells)) == len(cells)
        if is_named_id or is_unique or _namesake(table, name) is not None:
            keys[name] = cells
    scores = {name: table.best_column(filter(None, cells)) for name, cells in keys.items()}
    key = max(scores, key=lambda name: scores[name][0] / len(set(keys[name])))
    score, column = scores[key]
    if not score:
        raise table.journal.error(
            f"no column has the IDs of the other sample table, such as {listing(samples.index, 3)}, or of "
            "its patients. Add such a column."
        )
    if not table.is_numbered(column):
        return key, column
    # Numbers of samples match numbers of patients just as well, so only the headings can tell.
    if id_role(scores[id_column][1]) == "sample" and scores[id_column][0]:
        return id_column, scores[id_column][1]
    for name, cells in keys.items():
        if (twin := _namesake(table, name)) and any(map(KnownSamples(table.id_columns[twin]).row, cells)):
            return name, twin
    for name, cells in keys.items():
        if scores[name][0] > score / 2 and cells != keys[key]:
            raise table.journal.error(
                f"the numbers in {column!r} match both {key!r} and {name!r} of the other sample table. Give "
                "the column to join on the same name in both."
            )
    table.check_unrivalled(column, keys[key])
    return key, column


def _namesake(table: SampleTable, name: str) -> str | None:
    """The table's column of IDs that has this heading, or another for the same thing."""
    role = id_role(name)
    namesakes = (
        column
        for column, cells in table.id_columns.items()
        if role
        and id_role(column) == role
        and (role in ("sample", "patient") or len(set(cells)) == len(cells))
    )
    return next(namesakes, None)


def _combined(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """Side by side. A later column of the same name fills gaps, or is numbered if it disagrees."""
    columns: dict[str, pd.Series] = {}
    for number, part in enumerate(parts, 1):
        for name in part.columns:
            column, earlier = part[name], columns.get(name)
            if earlier is None:
                columns[name] = column
                continue
            both = earlier.notna() & column.notna()
            if list(map(label_key, earlier[both])) != list(map(label_key, column[both])):
                columns[f"{name} ({number})"] = column
            elif earlier.isna().any():
                columns[name] = earlier.astype(object).where(earlier.notna(), column).infer_objects()
    return pd.DataFrame(columns, index=parts[0].index)
