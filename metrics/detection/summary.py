"""How good a detector is, under one protocol."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from ..core.arrays import Json
from ..core.errors import counted
from ..core.text import ap_text
from ..present.summary import Block, Listing, Passage, Stat, Summary
from .boxes import Boxes
from .evaluation import Evaluation, evaluate
from .protocols import PROTOCOLS, Protocol


def _title(key: str) -> str:
    measure, _, part = key.partition("_")
    if measure == "mar":
        return f"Mean recall, best {part} of a picture and class" if part.isdigit() else f"Mean recall, {part} objects"
    return f"mAP at IoU 0.{part}" if part.isdigit() else f"mAP, {part} objects" if part else "mAP"


@dataclass(frozen=True)
class DetectionSummary(Summary):
    boxes: Boxes
    protocol: Protocol

    @property
    def result(self) -> Evaluation:
        return evaluate(self.boxes, self.protocol)

    @property
    def counts(self) -> dict[str, int]:
        objects = int(self.result.per_class["objects"].sum())
        return {"images": len(self.boxes.images), "objects": objects, "detections": len(self.boxes.found.score)}

    def heading(self) -> tuple[str, str]:
        sizes = map(counted, self.counts.values(), ("picture", "object", "detection"))
        return "How good is the detector?", " · ".join([self.boxes.name, *sizes])

    def verdict(self) -> str:
        protocol, value = self.protocol, self.result.mean["map"]
        if math.isnan(value):
            return "mAP is undefined, because the truth has no object that counts."
        mean = "" if len(protocol.ious) == 1 else " in turn, and the results are averaged"
        return (
            f"Under the {protocol.title} protocol, mAP is {ap_text(value)}. A detection is right if it overlaps an "
            f"object of its class by an IoU of at least {protocol.iou_words}{mean}. "
            f"A class's AP is {protocol.area_words}."
        )

    def numbers(self) -> dict[str, Json]:
        results = {"mean": self.result.mean, "per_class": self.result.per_class.to_dict("index")}
        return {"protocol": self.protocol.key, **self.counts, **results}

    def _tables(self) -> Iterator[Block]:
        means = [(_title(key), ap_text(value)) for key, value in self.result.mean.items()]
        yield Listing("measures", pd.DataFrame(means, columns=["Measure", "Mean"]), convention=self.protocol.title)
        table = self.result.per_class.sort_values("ap", ascending=False, kind="stable")
        columns = {"Class": table.index} | {name.title(): table[name].map("{:,}".format) for name in table.columns[:2]}
        aps = zip(("AP", "AP at IoU 0.50"), table.columns[2:], strict=False)
        columns |= {title: table[name].map(ap_text) for title, name in list(aps)[: len(self.protocol.ious)]}
        yield Listing("classes", pd.DataFrame(columns).reset_index(drop=True), convention=self.protocol.title)

    def brief(self) -> Iterator[Block]:
        yield Passage(self.verdict())
        yield from self._tables()

    def full(self) -> Iterator[Block]:
        yield Passage(self.verdict(), "lead")
        beside = (PROTOCOLS[key] for key in ("voc07", "voc10") if key != self.protocol.key)
        yield [
            Stat(
                f"mAP, {p.title}",
                ap_text(evaluate(self.boxes, p).mean["map"]),
                f"IoU {p.iou_words}",
                p is self.protocol,
            )
            for p in (self.protocol, *beside)
        ]
        yield from self._tables()

    def notes(self) -> list[str]:
        return self.result.notes

    def used(self) -> dict[str, str]:
        protocol = self.protocol
        kept = "all" if protocol.kept is None else f"{protocol.kept:,} for each picture and class"
        return {"Protocol": protocol.title, "IoU": protocol.iou_words, "Detections kept": kept}
