"""What the values say about the samples' IDs: one tumour under two IDs, or two tumours under one."""

from collections.abc import Mapping
from itertools import combinations

from pathlier.data import Layer
from pathlier.errors import listing
from pathlier.io.journal import Journal
from pathlier.prepare.duplicates import duplicate_samples
from pathlier.prepare.mismatches import pair_samples


def check_layers_agree(layers: Mapping[str, Layer], journals: Mapping[str, Journal]) -> None:
    """Stop if most samples of a layer belong with another sample of a second layer. Name a few that do."""
    for first, second in combinations(layers, 2):
        pairing = pair_samples(layers[second], layers[first])
        wrong = [f"{sample} looks like {partner}" for sample, partner in pairing.wrong.items()]
        if pairing.is_mostly_wrong:
            raise journals[second].error(
                f"the samples of layers {second!r} and {first!r} are mismatched. By their values, "
                f"{len(wrong):,} belong with another sample and {pairing.right:,} with their own: "
                f"{listing(wrong, 3)}. Check that each file has its IDs in the order of its values."
            )
        reason = f"Samples of layer {second!r} that look like another sample of layer {first!r}"
        journals[second].count("warning", f"{reason}, and may be mislabelled", wrong)


def logged_duplicates(layers: Mapping[str, Layer], journal: Journal) -> tuple[tuple[str, ...], ...]:
    groups = duplicate_samples(layers.values())
    reason = "Groups of identical or near-identical samples, each kept together as one patient"
    journal.count("warning", reason, [" = ".join(group) for group in groups])
    return groups
