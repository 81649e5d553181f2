"""The works that a methods paragraph cites, numbered in the order that it cites them."""

_WORKS = {
    "ochs": "Ochs MF, Farrar JE, Considine M, Wei Y, Meshinchi S, Arceci RJ. Outlier analysis and top "
    "scoring pair for integrated data analysis and biomarker discovery. IEEE/ACM Trans Comput Biol "
    "Bioinform. 2014;11:520-532. doi:10.1109/TCBB.2013.153",
    "dellinger": "Dellinger AE, Nixon AB, Pang H. Integrative pathway analysis using graph-based learning "
    "with applications to TCGA colon and ovarian data. Cancer Informatics. 2014;13(S4):1-9. "
    "doi:10.4137/CIN.S13634",
    "tibshirani": "Tibshirani R, Hastie T. Outlier sums for differential gene expression analysis. "
    "Biostatistics. 2007;8:2-8.",
    "westfall": "Westfall PH, Young SS. Resampling-Based Multiple Testing: Examples and Methods for p-Value "
    "Adjustment. Wiley; 1993.",
    "benjamini": "Benjamini Y, Hochberg Y. Controlling the false discovery rate: a practical and powerful "
    "approach to multiple testing. J R Stat Soc B. 1995;57:289-300.",
    "viechtbauer": "Viechtbauer W. Conducting meta-analyses in R with the metafor package. J Stat Softw. "
    "2010;36(3):1-48. doi:10.18637/jss.v036.i03",
    "tsuda": "Tsuda K, Shin H, Schölkopf B. Fast protein classification with multiple networks. "
    "Bioinformatics. 2005;21:ii59-ii65.",
    "tan": "Tan AC, Naiman DQ, Xu L, Winslow RL, Geman D. Simple decision rules for classifying human "
    "cancers from gene expression profiles. Bioinformatics. 2005;21:3896-3904. "
    "doi:10.1093/bioinformatics/bti631",
    "liberzon": "Liberzon A, Birger C, Thorvaldsdóttir H, Ghandi M, Mesirov JP, Tamayo P. The Molecular "
    "Signatures Database (MSigDB) hallmark gene set collection. Cell Syst. 2015;1:417-425. "
    "doi:10.1016/j.cels.2015.12.004",
}


class Citations:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __call__(self, *works: str) -> str:
        """The mark to put in the text, such as "[1, 3]"."""
        numbers = [self._numbers.setdefault(work, len(self._numbers) + 1) for work in works]
        return f"[{', '.join(map(str, sorted(numbers)))}]"

    def references(self) -> list[str]:
        return [_WORKS[work] for work in self._numbers]
