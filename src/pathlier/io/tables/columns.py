"""Which columns of a matrix name its rows, and which hold the samples' values."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace

from pathlier.io.tables.table import heading

SYMBOL_HEADINGS = (
    *("hugosymbol", "genesymbol", "hgncsymbol", "symbol", "genesymbols", "genename", "genenames"),
    *("externalgenename", "ucscrefgenename", "gene", "genes", "pggenes"),
)
SAMPLE_HEADINGS = (
    *("sampleid", "sample", "samples", "samplename", "samplebarcode", "tumorsamplebarcode"),
    *("bcrsamplebarcode", "barcode", "geoaccession", "modelid", "id"),
)
PATIENT_HEADINGS = ("patientid", "patient", "bcrpatientbarcode", "casesubmitterid", "caseid")
PERSON_HEADINGS = tuple(
    person + suffix
    for person in ("patient", "subject", "donor", "participant", "individual", "subj", "usubj")
    for suffix in ("id", "", "no", "number", "code", "name", "barcode")
)
CHROMOSOME_HEADINGS = ("chromosome", "chrom", "chr", "seqnames", "chromosomename", "cpgchrm")
START_HEADINGS = ("start", "locstart", "chromstart", "startposition", "txstart", "txstarts", "startpos")
END_HEADINGS = ("end", "locend", "chromend", "endposition", "txend", "txends", "endpos")
POSITION_HEADINGS = ("genomiccoordinate", "mapinfo", "position", "pos", "cpgbeg", *START_HEADINGS)
PROBE_HEADINGS = ("probe", "probeid", "probesetid", "ilmnid", "idref", "compositeelementref", "id")

ROW_NUMBER_HEADINGS = ("", "unnamed", "unnamed0", "index")
# These describe a sample or a gene, and never name one.
TRAIT_HEADINGS = {
    *("age", "sex", "gender", "stage", "grade", "status", "group", "label", "class", "batch", "outcome"),
    *("response", "event", "time", "os", "ostime", "pfs", "pfstime", "strand", "cytoband", "length"),
    *("genelength", "width", "detectionpval", "detectionpvalue", "positiontotss", "controltype"),
    *(*CHROMOSOME_HEADINGS, *END_HEADINGS, *POSITION_HEADINGS),
}
_ANNOTATIONS = {
    *(*ROW_NUMBER_HEADINGS, *TRAIT_HEADINGS, *SYMBOL_HEADINGS, *PROBE_HEADINGS),
    *(*SAMPLE_HEADINGS, *PATIENT_HEADINGS, *PERSON_HEADINGS, "specimen", "specimenid"),
    *("name", "description", "feature", "targetid", "transcriptid"),
    *("entrez", "entrezid", "entrezgene", "entrezgeneid", "geneid", "locusid"),
}
_SUMMARIES = {
    *("total", "totals", "grandtotal", "subtotal", "sum", "mean", "average", "median"),
    *("nunmapped", "nmultimapping", "nnofeature", "nambiguous"),
    *("nofeature", "ambiguous", "toolowaqual", "notaligned", "alignmentnotunique"),
}

# Of the several measures that a file may give for each sample, the first here is read, on this scale.
_MEASURES = {
    **dict.fromkeys(("betavalue", "avgbeta", "beta", "methylated"), "beta"),
    **dict.fromkeys(("unstranded", "rawcount", "rawcounts", "readcount", "expectedcount"), "counts"),
    **dict.fromkeys(("normalizedcount", "tpm", "fpkm", "rpkm"), "linear"),
    **dict.fromkeys(("copynumber", "avgsignal", "signal"), None),
}
_SIGNALS = {"signala": "unmethylated", "signalb": "methylated"}
_SAMPLE_AND_MEASURE = re.compile(
    r"(.+?)[ ._:-]+(avg.beta|avg.signal|signal.[ab]|(?:un)?methylated(?:.signal|.intensity)?)", re.I
)
_MASS_SPECTROMETRY = re.compile(
    r"(lfq|reporter).intensity|^(intensity|ibaq)\W|[/\\].*\.raw$|\.(mzml|wiff)$|\.pg\.quantity", re.I
)
_MEASURE_WORD = re.compile(
    "beta|signal|methylated|stranded|count|estimate|tpm|[fr]pkm|per.million|copy.?number", re.I
)


@dataclass
class Columns:
    """Positions in the header. `samples` is None in a file of one sample, whose header names measures."""

    labels: list[int]
    values: list[int]
    samples: list[str] | None
    measure: str = ""
    unmethylated: list[int] = field(default_factory=list)

    @property
    def scale(self) -> str | None:
        return _MEASURES.get(self.measure)


def is_annotation(name: str) -> bool:
    return heading(name) in _ANNOTATIONS


def is_measure(name: str) -> bool:
    return heading(name) in _MEASURES


def is_mass_spectrometry(samples: Sequence[str]) -> bool:
    """Whether the samples are headed as MaxQuant, FragPipe, DIA-NN or Spectronaut head intensities."""
    return any(map(_MASS_SPECTROMETRY.search, samples))


def is_summary(name: str) -> bool:
    """Whether a row or column is a spreadsheet's total, or a read counter's tally of unassigned reads."""
    return name.lower().replace("_", "").replace(" ", "").rstrip(":") in _SUMMARIES


def choose_columns(
    header: list[str], is_label: list[bool], known: Container[str], measures: list[str] | None = None
) -> Columns:
    """Sort the columns. `measures` is a second header row, as Firehose has below the sample names."""
    names = measures or header
    labels = [at for at, name in enumerate(names) if is_label[at] or is_annotation(name)]
    others = sorted(set(range(len(header))) - set(labels))
    if not others and len(header) > 1 and not is_label[-1] and heading(header[-1]) in SAMPLE_HEADINGS:
        others = [labels.pop()]
    intensities = [at for at in others if "lfqintensity" in heading(header[at])]
    if intensities and not any(header[at] in known for at in others):
        others = intensities
    if measures:
        described = {at: (header[at], heading(measures[at])) for at in others}
    else:
        matches = {at: _SAMPLE_AND_MEASURE.fullmatch(header[at]) for at in others}
        described = {at: (match[1], _signal(match[2])) for at, match in matches.items() if match}
    if chosen := _best_measure(described, labels):
        return chosen
    if all(_MEASURE_WORD.search(header[at]) for at in others):
        only_sample = {at: ("", heading(header[at])) for at in others}
        if (chosen := _best_measure(only_sample, labels)) and len(chosen.values) == 1:
            return replace(chosen, samples=None)
    return Columns(labels, others, [header[at] for at in others])


def _signal(name: str) -> str:
    measure = heading(name)
    return _SIGNALS.get(measure) or re.sub("(?<=methylated).*", "", measure)


def _best_measure(described: dict[int, tuple[str, str]], labels: list[int]) -> Columns | None:
    """The columns of the best measure, given each column's sample and measure."""
    places = {description: at for at, description in described.items()}
    for measure in _MEASURES:
        values = [at for at, (_, given) in described.items() if given == measure]
        samples = [described[at][0] for at in values]
        if values and measure != "methylated":
            return Columns(labels, values, samples, measure)
        if values and all((sample, "unmethylated") in places for sample in samples):
            return Columns(labels, values, samples, measure, [places[s, "unmethylated"] for s in samples])
    return None
