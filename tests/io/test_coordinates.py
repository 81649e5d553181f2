"""Invented files of gene positions, and segments on them."""

import pytest

from pathlier import InputError
from pathlier.io.formats.coordinates import read_gene_coordinates
from pathlier.io.journal import Journal
from tests.io.helpers import layer

REF_GENE = "585|NM_1|chr2|-|99|200|120|180|1|99,|200,|0|ABC1|cmpl|cmpl|0,\n"
GTF = 'chr2|x|gene|100|200|.|-|.|gene_id "ENSG1"; gene_name "ABC1";\n'
SEGMENTS = "Sample|Chromosome|Start|End|Segment_Mean\n"


@pytest.mark.parametrize(
    "text",
    [
        GTF,
        'chr2|x|exon|100|130|.|-|.|gene_id "ABC1";\nchr2|x|exon|170|200|.|-|.|gene_id "ABC1";\n',
        "##gff-version 3\n2|x|gene|100|200|.|-|.|ID=gene:1;Name=ABC1;description=a gene family\n",
        "ABC1|NM_1|chr2|-|99|200|120|180|1|99,|200,\n",
        REF_GENE,
        "#bin|name|chrom|strand|txStart|txEnd|cdsStart|cdsEnd|n|starts|ends|score|name2|a|b|c\n" + REF_GENE,
        "track name=genes\nchr2|99|200|ABC1|0|-\n",
        "#id|gene|chrom|chromStart|chromEnd|strand\nENSG1|ABC1|chr2|100|200|-\n",
        "Gene name,Chromosome/scaffold name,Gene start (bp),Gene end (bp),Strand\nABC1,2,100,200,-1\n",
    ],
    ids=["gtf", "exons", "gff3", "refflat", "refgene", "refgene header", "bed", "xena", "biomart"],
)
def test_every_format_gives_the_same_gene(write, text):
    genes = read_gene_coordinates(write("genes.txt", text), Journal("genes"))
    assert genes.to_dict("records") == [
        {"gene": "ABC1", "chromosome": "2", "strand": "-", "start": 100, "end": 200}
    ]


@pytest.mark.parametrize(
    "header",
    [
        "Sample|Chromosome|Start.bp|End.bp|Num.Markers|Seg.CN",
        "ID|chrom|loc.start|loc.end|num.mark|seg.mean",
        "Sample|Chromosome|Start|End|Num_Probes|Segment_Mean",
    ],
)
def test_segment_headings(write, header):
    path = write("segments.txt", f"{header}\na|2|1|900|12|0.25\n")
    assert layer(path, name="cnv", gene_coordinates=write("genes.gtf", GTF)).loc["ABC1", "a"] == 0.25


@pytest.mark.parametrize(
    ("comment", "right", "wrong"),
    [
        ("#!genome-build GRCh38.p13", "hg38", "hg19"),
        ("##description: the human genome (GRCh38), version 38, mapped to GRCh37", "hg19", "hg38"),
    ],
)
def test_a_gtf_header_tells_the_build(write, comment, right, wrong):
    genes, text = write("genes.gtf", f"{comment}\n{GTF}"), f"{SEGMENTS}a|2|1|900|0.25\n"
    assert layer(write(f"{right}.seg", text), name="cnv", gene_coordinates=genes).shape == (1, 1)
    with pytest.raises(InputError, match=f"on {wrong}, but .* on {right}"):
        layer(write(f"{wrong}.seg", text), name="cnv", gene_coordinates=genes)


def test_segments_that_overrun_chromosomes_tell_their_build(write):
    path = write("tumours.seg", f"{SEGMENTS}a|2|1|243000000|0.25\na|9|1|141000000|0\n")
    assert layer(path, name="cnv", gene_coordinates=write("hg19.gtf", GTF)).shape == (1, 1)
    with pytest.raises(InputError, match=r"on hg19, but .* on hg38"):
        layer(path, name="cnv", gene_coordinates=write("genes.gtf", f"#!genome-build GRCh38\n{GTF}"))
