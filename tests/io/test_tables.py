"""Matrices and sample tables as people, Windows and spreadsheets save them."""

import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest

from pathlier import InputError, read_cohort
from pathlier.io.sample_table import read_sample_table
from pathlier.io.tables import body, layout, text
from pathlier.io.tables import table as table_module
from tests.io.helpers import layer, logged, table

CLEAN = "gene|S1|S2|S3\nTP53|1.5|-2.25|3\nNA|4|NA|6.125\nMYC|7|8.5|9\n"
EXPECTED = pd.DataFrame(
    [[1.5, -2.25, 3], [4, np.nan, 6.125], [7, 8.5, 9]], ["TP53", "NA", "MYC"], ["S1", "S2", "S3"]
)
SAMPLES = table("S1", "S2", "S3")


def each_line(change, text=CLEAN):
    return "".join(change(line) + "\n" for line in text.splitlines())


SAME = {
    "clean": CLEAN,
    "commas": CLEAN.replace("|", ","),
    "commas and spaces": CLEAN.replace("|", ", "),
    "spaces": CLEAN.replace("|", " "),
    "semicolons, decimal commas": CLEAN.replace("|", ";").replace(".", ","),
    "tabs, decimal commas": CLEAN.replace(".", ","),
    "quoted decimal commas": each_line(lambda line: '"' + line.replace(".", ",").replace("|", '","') + '"'),
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "R header": CLEAN.removeprefix("gene|"),
    "blank corner": CLEAN.removeprefix("gene"),
    "row numbers": ",gene,S1,S2,S3\n0,TP53,1.5,-2.25,3\n1,NA,4,,6.125\n2,MYC,7,8.5,9\n",
    "title": "Expression, batch 2\n\n" + CLEAN,
    "padded title": "Expression|||\nExported:|2020-01-02||\n|||\n" + CLEAN,
    "comments": "# made by a pipeline\n# v2\n" + CLEAN + "# end\n",
    "excel's sep line": "sep=;\n" + CLEAN.replace("|", ";"),
    "blank rows": CLEAN.replace("MYC", "\n|||\n  \nMYC") + "|||\n\n",
    "blank columns": each_line(lambda line: f"|{line}|"),
    "separator after each row": CLEAN.replace("3\nNA", "3|\nNA")
    .replace("5\n", "5|\n")
    .replace("9\n", "9|\n"),
    "totals": each_line(lambda line: line + ("|Total" if "gene" in line else "|1"))
    + "Total|12.5|6.25|18|3\n",
    "units": CLEAN.replace("TP53", "|log2|log2|log2\nTP53"),
    "dashes for units": CLEAN.replace("TP53", "|-||-\nTP53"),
    "groups above": "|tumour|tumour|normal\n" + CLEAN,
    "entrez": "gene|Entrez_Gene_Id|S1|S2|S3\nTP53|7157|1.5|-2.25|3\nNA|1|4|NA|6.125\nMYC|4609|7|8.5|9\n",
    "quoted annotation": 'gene,about,S1,S2,S3\nTP53,"a, b",1.5,-2.25,3\nNA,c,4,NA,6.125\nMYC,"d",7,8.5,9\n',
    "names last": each_line(lambda line: "|".join([*line.split("|")[1:], line.split("|")[0]])),
    "samples in rows": "id|group|TP53|NA|MYC\nS1|a|1.5|4|7\nS2|b|-2.25|NA|8.5\nS3|a|3|6.125|9\n",
    "long gene names": "|GENENAME|S1|S2|S3\nTP53|a b|1.5|-2.25|3\nNA|c d|4|NA|6.125\nMYC|e f|7|8.5|9\n",
    "xena": CLEAN.replace("gene", "sample"),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "other missing marks": CLEAN.replace("|NA|", "|[Not Available]|"),
    "exponents": CLEAN.replace("1.5", "15E-1"),
}


@pytest.mark.parametrize("form", SAME)
def test_a_resaved_matrix_gives_the_clean_values(write, form):
    pd.testing.assert_frame_equal(layer(write("m.txt", SAME[form]), SAMPLES), EXPECTED)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("8.5", "#DIV/0!"), "line 4: column 'S2' has '#DIV/0!'"),
        (CLEAN.replace("8.5", "1,008.5"), "line 4.*thousands separators"),
        (CLEAN.replace("8.5", "8,5"), "line 4.*decimal points"),
        (CLEAN.replace("8.5", "1_0"), "line 4.*not a number"),
        (CLEAN.replace("8.5", "-inf"), "'MYC' is -inf in sample 'S2'"),
        ("gene|S1|S2\nA|1,234|12\nB|5|2,000\n", "decimal comma or a thousands comma"),
        ("gene;S1;S2\nA;1.234;120\nB;5;2.000\n", "decimal point or a thousands point"),
        (CLEAN.removesuffix("|9\n"), "line 4.*3 cells.*cut short"),
        (CLEAN.replace("4|NA|", "4|"), "line 3.*3 cells"),
        (CLEAN.replace("|9", "|9|10"), "line 4.*5 cells"),
        ("gene|S1|S2\nA|1.5|low\nB|2.5|high\n", "sample 'S2' has text"),
        (CLEAN.split("\n", 1)[1].replace("NA|4", "A|4"), "Add a header"),
        ("S1|S2|\nA|1.5|2\nB|3|4\n", "one column too far left"),
        ("id|S1|S1|S2|S2\nid|mean|sd|mean|sd\nA|1|2|3|4\n", "several measures"),
        ("gene|S1|S2\n", "no numbers"),
        ("", "empty"),
        ("gene|S1|S2\nA|NA|NA\n", "every value"),
        ("gene|T1|T2\nA|1|2\n", "no column has any sample.*'T1'.*'S1'"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.encode("utf-16-le"), "NUL"),
        (CLEAN.replace("MYC", "é").encode("cp1252"), "not UTF-8"),
        (gzip.compress(CLEAN.encode()), "compressed"),
    ],
)
def test_a_doubtful_matrix_is_refused_with_its_cause(write, content, message):
    with pytest.raises(InputError, match=message):
        layer(write("m.txt", content), SAMPLES)


def zipped(data):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        writer.writestr("m.tsv", data)
    return archive.getvalue()


@pytest.mark.parametrize(
    ("suffix", "compress"),
    [("GZ", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress), ("zip", zipped)],
)
def test_compressed_files_load_whole_or_not_at_all(write, suffix, compress):
    packed = compress(CLEAN.replace("|", "\t").encode())
    pd.testing.assert_frame_equal(layer(write(f"m.{suffix}", packed), SAMPLES), EXPECTED)
    with pytest.raises(InputError, match="cannot be unpacked"):
        layer(write(f"m.{suffix}", packed[:-12]), SAMPLES)


def test_workbooks_and_parquet(tmp_path):
    pytest.importorskip("pyarrow")
    with pd.ExcelWriter(tmp_path / "m.xlsx") as book:
        EXPECTED.to_excel(book, sheet_name="values", startrow=2, startcol=1)
        SAMPLES.to_excel(book, sheet_name="notes")
    SAMPLES.to_excel(tmp_path / "s.xlsx", index=False)
    EXPECTED.T.to_parquet(tmp_path / "m.parquet")
    SAMPLES.to_parquet(tmp_path / "s.parquet")
    for suffix in ("parquet", "xlsx"):
        cohort = read_cohort({"expression": tmp_path / f"m.{suffix}"}, tmp_path / f"s.{suffix}")
        pd.testing.assert_frame_equal(cohort.layer("expression").to_frame(), EXPECTED)
        assert cohort.samples["group"].tolist() == ["case", "control", "case"]
    assert "'notes'" in logged(cohort, "dropped")


def test_a_stray_cell_far_away_is_refused(tmp_path):
    with pd.ExcelWriter(tmp_path / "m.xlsx", engine="openpyxl") as book:
        EXPECTED.to_excel(book)
        book.sheets["Sheet1"]["XFD1000000"] = 1
    with pytest.raises(InputError, match="reaches to cell XFD1000000"):
        layer(tmp_path / "m.xlsx")


@pytest.mark.parametrize("jobs", [1, 2])
def test_pieces_join_up_exactly_and_errors_keep_their_line(tmp_path, monkeypatch, jobs):
    monkeypatch.setattr(text, "_PIECE", 997)
    monkeypatch.setattr(body, "_BLOCK_CELLS", 400)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=["S1", "S2", "S3"])
    frame = frame.rename(index="G{}".format)
    frame.to_csv(tmp_path / "m.csv")
    pd.testing.assert_frame_equal(layer(tmp_path / "m.csv", SAMPLES, jobs=jobs), frame, check_exact=True)
    with (tmp_path / "m.csv").open("a") as file:
        file.write("LAST,1,oops,3\n")
    with pytest.raises(InputError, match="line 302: column 'S2' has 'oops'"):
        layer(tmp_path / "m.csv", SAMPLES, jobs=jobs)


@pytest.mark.parametrize("separator", "\t,; ")
def test_any_number_of_jobs_gives_what_pandas_reads(tmp_path, monkeypatch, separator):
    monkeypatch.setattr(body, "_BLOCK_CELLS", 30)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)).round(4), columns=["S1", "S2", "S3"])
    frame = frame.rename(index="G{}".format).mask(frame.to_numpy() > 1.9)
    written = frame.copy()
    written.insert(1, "about", ["plain", f'a{separator} "b"'] * 100)
    written.to_csv(path := tmp_path / "m.txt", sep=separator, na_rep="--", index_label="gene")
    cohorts = [read_cohort({"x": path}, SAMPLES, jobs=jobs) for jobs in (1, 2)]
    assert cohorts[0].log == cohorts[1].log
    for cohort in cohorts:
        pd.testing.assert_frame_equal(cohort.layer("x").to_frame(), frame, check_exact=True)


def test_a_big_matrix_is_held_in_single_precision(write, monkeypatch):
    monkeypatch.setattr(body, "FLOAT32_FROM", 5)
    assert layer(write("m.tsv", CLEAN), SAMPLES).to_numpy().dtype == np.float32


def test_size_limits_refuse_from_the_first_pieces(write, monkeypatch):
    rows = gzip.compress(b"G\t1\t2\n" * 1_000_000)
    with pytest.raises(InputError, match="10,000,000 lines"):
        layer(write("long.gz", rows * 5_000))
    with pytest.raises(InputError, match="20,000,000 characters"):
        layer(write("wide.gz", gzip.compress(b"1" * 1_000_000) * 5_000))
    monkeypatch.setattr(table_module, "MAX_VALUES", 5)
    with pytest.raises(InputError, match="over the limit of 5"):
        layer(write("m.tsv", CLEAN))


@pytest.mark.parametrize(
    ("name", "message"), [("a.CEL.gz", "oligo"), ("a.idat", "minfi"), ("a.tar.gz", "Unpack")]
)
def test_raw_arrays_are_left_to_their_tools(write, name, message):
    with pytest.raises(InputError, match=message):
        layer(write(name, b"\1\2"))


def test_a_sample_table_keeps_text_that_numbers_would_spoil(write):
    samples = read_sample_table(
        write(
            "s.csv",
            'Cohort 2\n\nid;age;site;batch;note;note\n007;61,5;01;1.1;none;"two\nlines"\n'
            "NA;[Not Available];02;1.10;--;b\n",
        )
    )
    assert samples.index.tolist() == ["007", "NA"]
    np.testing.assert_array_equal(samples["age"], [61.5, np.nan])
    assert samples[["site", "batch"]].to_numpy().tolist() == [["01", "1.1"], ["02", "1.10"]]
    assert samples["note (1)"].dropna().tolist() == ["none"]
    assert samples["note (2)"].tolist() == ["two lines", "b"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("sample,group\nS1,a\nS2,b\nS1,b\n", "'S1' has several rows, which disagree on 'group'"),
        ('sample,group\nS1,"a\nS2,b\nS3,a\n', "line 2: a quote opens"),
        ("sample,group,age\nS1,a,1\nS2,b,2\nS3,3\n", "line 4.*2 cells"),
        ("sample,group\n", "no rows"),
    ],
)
def test_a_doubtful_sample_table_is_refused(write, content, message):
    with pytest.raises(InputError, match=message):
        layer(EXPECTED, write("s.csv", content))


def test_thousands_separators_in_a_sample_table_are_named(write):
    cohort = read_cohort({"x": EXPECTED}, write("s.tsv", "sample|days\nS1|1,200\nS2|30\n"))
    assert cohort.samples["days"].tolist() == ["1,200", "30"]
    assert "'days' stays text" in logged(cohort, "warning")


def test_a_file_that_outgrows_its_projected_size_is_read_whole(tmp_path, monkeypatch):
    for module, name in [(text, "_PIECE"), (layout, "PROJECTED_FROM"), (body, "_BLOCK_CELLS")]:
        monkeypatch.setattr(module, name, 100)
    frame = pd.DataFrame(np.arange(15_000).reshape(-1, 3) / 1024, columns=["S1", "S2", "S3"])
    frame = frame.rename(index="G{}".format).astype(object)
    frame.iloc[-1, 0] = "--"
    frame.to_csv(tmp_path / "m.csv.gz")
    frame.iloc[-1, 0] = np.nan
    pd.testing.assert_frame_equal(layer(tmp_path / "m.csv.gz", SAMPLES, jobs=2), frame.astype(float))
