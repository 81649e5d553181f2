import pandas as pd

from pathlier.io.cytobands import cytoband_codes, cytobands


def test_neighbours_share_a_band_and_unknown_genes_do_not():
    genes = pd.Index(["ERBB2", "grb7", "HLA.A", "first", "second"])
    assert cytobands(genes).tolist() == ["chr17q12", "chr17q12", "chr6p22", "", ""]
    assert pd.factorize(cytoband_codes(genes))[0].tolist() == [0, 0, 1, 2, 3]
