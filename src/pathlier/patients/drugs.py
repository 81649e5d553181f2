"""Which drugs suit a call: those that would push the gene back."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pathlier.data import Note
from pathlier.data.arrays import Bools
from pathlier.data.layer import name_key
from pathlier.errors import InputError, listing
from pathlier.io.gene_lists import INTERACTION_HEADINGS
from pathlier.io.tables.table import find_column

# DGIdb's and ChEMBL's interaction types. DGIdb counts a vaccine as activating, but it attacks its target.
_LOWERS = re.compile(
    r"inhibit|antagonis|inverse.agonis|block|antibod|antisense|suppress|cleav|degrad|negative", re.IGNORECASE
)
_RAISES = re.compile(
    r"agonis|\b(re)?activat|induc|stimulat|positive|chaperone|cofactor|opener", re.IGNORECASE
)
_PRODUCT_KINDS = ("expression", "protein")


@dataclass(frozen=True, eq=False)
class DrugTargets:
    """A user's table of drugs, matched to a cohort's genes.

    Attributes:
        table: `gene drug interaction suits`, a row for each drug of a measured gene, as the cohort spells it.
            `suits` is "silencing" for a drug that only raises its target, and otherwise "activation".
        unmatched: The listed genes that no layer has.
    """

    table: pd.DataFrame
    unmatched: tuple[str, ...] = ()

    @classmethod
    def match(cls, targets: pd.DataFrame | None, genes: pd.Index) -> DrugTargets:
        spelling = {} if targets is None else {name_key(gene): gene for gene in genes.tolist()}
        types: dict[tuple[str, str], set[str]] = {}
        unmatched = set()
        for gene, drug, interaction in drug_rows(targets).to_numpy().tolist():
            if (key := name_key(gene)) in spelling:
                types.setdefault((spelling[key], drug), set()).add(interaction)
            else:
                unmatched.add(gene)
        if targets is not None and not types:
            raise InputError(
                f"No drug target is a measured gene. The drug targets have {listing(targets['gene'], 3)}; "
                f"the layers have {listing(genes[:3])}. Use one kind of name in both."
            )
        joined = {pair: ", ".join(sorted(types[pair] - {""})) for pair in sorted(types)}
        rows = [(*pair, interaction, _suits(interaction)) for pair, interaction in joined.items()]
        table = pd.DataFrame(rows, columns=["gene", "drug", "interaction", "suits"], dtype=str)
        return cls(table, tuple(sorted(unmatched)))

    @classmethod
    def restored(cls, table: pd.DataFrame) -> DrugTargets:
        """From an outlier result's table. One of the first release has only `gene` and `drug`."""
        return cls.match(table if len(table) else None, pd.Index(table["gene"].unique()))

    @cached_property
    def genes(self) -> pd.Index:
        genes: pd.Index = pd.Index(self.table["gene"].unique())
        return genes

    def notes(self) -> list[Note]:
        text = f"Drug targets that match no gene of any layer: {listing(self.unmatched, 12)}."
        return [Note("targets_unmatched", "info", text, genes=list(self.unmatched))] if self.unmatched else []

    def for_calls(self, calls: pd.DataFrame, kinds: Mapping[str, str]) -> pd.Series:
        """For each call (`gene sample layer direction`), the drugs that suit it, joined by ", ".

        Any drug suits a mutation, whose effect is unknown. One that is listed in both directions counts once.
        Another call, such as a gain, does not count where expression or protein is called the other way.

        Args:
            kinds: Each layer's kind.
        """
        drugs = np.full(len(calls), "", object)
        is_listed = calls["gene"].isin(self.genes).to_numpy()
        listed = calls[is_listed]
        kind = listed["layer"].astype(object).map(kinds)
        is_repeat = listed.duplicated(["gene", "sample", "layer"]).to_numpy()
        is_contradicted = _is_contradicted(listed, kind.isin(_PRODUCT_KINDS).to_numpy())
        is_void = np.where(kind == "mutation", is_repeat, is_contradicted)
        rows = zip(listed["gene"], listed["direction"], kind == "mutation", is_void, strict=True)
        drugs[is_listed] = [
            "" if is_out else self._drugs.get((gene, "" if is_mutation else direction), "")
            for gene, direction, is_mutation, is_out in rows
        ]
        return pd.Series(drugs, calls.index, dtype=str)

    @cached_property
    def _drugs(self) -> dict[tuple[str, str], str]:
        """By gene and the direction that they suit. A blank direction has all of the gene's."""
        drugs: dict[tuple[str, str], list[str]] = {}
        for gene, drug, suits in self.table[["gene", "drug", "suits"]].to_numpy().tolist():
            for direction in (suits, ""):
                drugs.setdefault((gene, direction), []).append(drug)
        return {key: ", ".join(names) for key, names in drugs.items()}


def drug_rows(targets: pd.DataFrame | None) -> pd.DataFrame:
    """A user's table as `gene drug interaction`, all text. No table gives no rows."""
    if targets is None:
        targets = pd.DataFrame(columns=["gene", "drug"])
    if not isinstance(targets, pd.DataFrame) or not {"gene", "drug"} <= set(targets.columns):
        raise InputError("drug_targets must be a table with the columns 'gene' and 'drug'.")
    place = find_column(list(map(str, targets.columns)), INTERACTION_HEADINGS)
    interaction = "" if place is None else targets.iloc[:, place].astype(object).where(pd.notna, "")
    rows = targets[["gene", "drug"]].assign(interaction=interaction).dropna()
    return rows.astype(str).drop_duplicates(ignore_index=True)


def _suits(interaction: str) -> str:
    return "silencing" if _RAISES.search(interaction) and not _LOWERS.search(interaction) else "activation"


def _is_contradicted(calls: pd.DataFrame, is_product: Bools) -> Bools:
    place = calls.groupby(["gene", "sample"], observed=True).ngroup().to_numpy()
    is_up = (calls["direction"] == "activation").to_numpy().astype(int)
    has_product = np.zeros((len(calls), 2), bool)
    has_product[place[is_product], is_up[is_product]] = True
    return np.asarray(has_product[place, 1 - is_up] & ~has_product[place, is_up])
