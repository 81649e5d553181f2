"""Per-sample pathway scores from other packages. They need `pip install gseapy decoupler`.

Each takes genes x samples and gene sets, and gives samples x pathways.
"""

import hashlib
from pathlib import Path

import pandas as pd

CACHE = Path(__file__).parent / ".cache"


def gsva(values, sets):
    import gseapy

    return _wide(gseapy.gsva(values, _lists(sets), min_size=5, max_size=10_000, threads=1))


def ssgsea(values, sets):
    import gseapy

    return _wide(gseapy.ssgsea(values, _lists(sets), min_size=5, max_size=10_000, threads=1))


def ulm(values, sets):
    import decoupler

    net = pd.DataFrame([(name, gene) for name in sets for gene in sets[name]], columns=["source", "target"])
    return decoupler.mt.ulm(values.T, net, tmin=5)[0]


PEERS = {"GSVA": gsva, "ssGSEA": ssgsea, "ULM": ulm}


def cached(peer, values, sets):
    """The peer's scores, kept between runs under a digest of their inputs."""
    digest = hashlib.sha256(values.to_numpy().tobytes() + repr(_lists(sets)).encode()).hexdigest()
    path = CACHE / f"{peer}-{digest[:16]}.tsv"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        PEERS[peer](values, sets).to_csv(path, sep="\t")
    return pd.read_csv(path, sep="\t", index_col=0)


def _lists(sets):
    return {name: list(genes) for name, genes in sets.items()}


def _wide(result):
    return result.res2d.pivot(index="Name", columns="Term", values="ES").astype(float)
