"""One patient's own page."""

from pathlib import Path
from typing import TYPE_CHECKING

from pathlier.errors import InputError
from pathlier.plots.wording import layer_label
from pathlier.report.patient_sheet import pathway_rows, sheet_of
from pathlier.report.writer import write_page

if TYPE_CHECKING:
    from pathlier.patients.profile import Profile
    from pathlier.report.patient_call import PairCall

_PRINTED_GENES = 60
_PRINTED_PATHWAYS = 25
_MARK = b'<div class="further">'


def write_patient_page(profile: Profile, test: PairCall | None, path: Path, *, simulated: bool) -> Path:
    """Write the page, in place of an earlier patient's page but of no other file."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path} is no name for a page. End it with .html.")
    if path.exists() and _MARK not in path.read_bytes():
        raise InputError(f"{path} exists, and is not a patient's page. Move it away, or choose another name.")
    gene_lists = {
        f"Genes not measured in {layer_label(name)}": profile.missing_genes(name) for name in profile.values
    }
    gene_lists["Drug targets not measured in this sample"] = profile.unmeasured_targets()
    gene_lists["Drug targets that match no gene of the study"] = list(profile.targets.unmatched)
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_page(
        path,
        "patient.html",
        simulated=simulated,
        sheet=sheet_of(profile),
        test=test,
        study=profile.store.facts["title"],
        layers=profile.layer_rows(),
        gene_lists={title: genes for title, genes in gene_lists.items() if genes},
        pathways=pathway_rows(profile, profile.pathway_order),
        printed_genes=_PRINTED_GENES,
        printed_pathways=_PRINTED_PATHWAYS,
    )
