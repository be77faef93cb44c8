"""What only one kind of shape can tell about a detector's mistakes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...core.arrays import Array, Json
from ...core.text import counted, percent_text, quoted
from ...present.bars import value_figure
from ...present.blocks import Block, Chart, Download, Paragraph, Row, TableBlock
from ..joints import PAIRED_FROM, joint_errors
from ..protocols import Protocol
from ..scenes import Highlight
from ..verdicts import Verdicts, judge
from .base import DetectionSummary

_SHOWN = 4
_MOST_BARS = 20


@dataclass(frozen=True)
class JointErrors(DetectionSummary):
    """Each keypoint's error, its share of the lost OKS, and how often it lands on the other side."""

    asks = "Which keypoints are off?"

    @property
    def joints(self) -> pd.DataFrame:
        return joint_errors(self.data, self.standard)

    @property
    def lead(self) -> str:
        joints = self.joints
        if not joints["labelled"].any():
            return f"No pose reaches an OKS of {PAIRED_FROM:g} with an object, so no keypoints can be compared."
        if joints["lost"].isna().all():
            return "Every keypoint of the objects that were found is exactly right."
        worst = joints.iloc[joints["lost"].argmax()]
        words = (
            f"{quoted(worst.name)} costs the most: {percent_text(worst['lost'])} of the OKS that is lost, "
            f"with a median error of {worst['error']:.1f} pixels."
        )
        if joints["swapped"].notna().any():
            swapped = int(joints["swapped"].sum())
            with_twins = int(joints["labelled"][joints["swapped"].notna()].sum())
            words += f" Left and right are swapped for {swapped:,} of {counted(with_twins, 'point')}."
        return words

    def table(self) -> pd.DataFrame:
        joints = self.joints.sort_values("lost", ascending=False, kind="stable")
        columns = {
            "Keypoint": joints.index,
            "Labelled": joints["labelled"].map("{:,}".format),
            "Median error, pixels": joints["error"].map("{:.1f}".format, na_action="ignore"),
            "Share of lost OKS": joints["lost"].map(percent_text),
        }
        if joints["swapped"].notna().any():
            columns["On the other side"] = joints["swapped"].map("{:,.0f}".format, na_action="ignore")
        return pd.DataFrame(columns).astype(object).fillna("").reset_index(drop=True)

    def numbers(self) -> dict[str, Json]:
        return {"keypoints": {name: row.to_dict() for name, row in self.joints.iterrows()}}

    def terse(self) -> Iterator[Block]:
        yield Paragraph(self.lead)
        yield TableBlock("keypoints", self.table())

    def full(self) -> Iterator[Block]:
        yield Paragraph(self.asks, "h2")
        yield Paragraph(self.lead)
        shares = self.joints["lost"].dropna().nlargest(_MOST_BARS)
        if shares.empty:
            return
        method = Paragraph(f"Over the objects that a pose matches with an OKS of {PAIRED_FROM:g} or more.", "small")
        chart = Chart("keypoints", value_figure(shares.to_dict(), "Share of the lost OKS"))
        yield Row([[chart, method], [TableBlock("keypoints", self.table())]], (2, 3))


@dataclass(frozen=True)
class OnlyBoxRight(DetectionSummary):
    """The objects that a detection finds by its upright box, and that none finds by its shape."""

    asks = "Where is only the box right?"

    @cached_property
    def _by_box(self) -> Verdicts:
        boxes = self.data.in_shape("box")
        return judge(boxes, self.settings.protocol_for(boxes, self.standard.key).at(self.settings.iou))

    @property
    def single(self) -> Protocol:
        return self.standard.at(self.settings.iou)

    @cached_property
    def cases(self) -> tuple[Array, Array]:
        """Those objects, and the ranked detection whose box finds each, the most confident first."""
        objects = np.flatnonzero((self._by_box.matched_detection >= 0) & (self.verdicts.matched_detection < 0))
        detections = self._by_box.matched_detection[objects]
        order = np.argsort(-self._by_box.ranked.score[detections], kind="stable")
        return objects[order], detections[order]

    @property
    def lead(self) -> str:
        found = int((self._by_box.matched_detection >= 0).sum())
        return (
            f"At an IoU of {self.settings.iou:g}, upright boxes find {counted(found, 'object')}. "
            f"For {len(self.cases[0]):,} of them, the box is right and the {self.data.geometry.noun} is not."
        )

    def table(self) -> pd.DataFrame:
        data = self.data
        objects, detections = self.cases
        rows = self._by_box.ranked.rows[detections]
        columns = {
            "Image": [data.images[image] for image in data.truth.image[objects]],
            "Class": [data.classes[label] for label in data.truth.label[objects]],
            "Score": data.detections.score[rows],
            "IoU of the boxes": self._by_box.iou[detections],
            "Object": [data.truth.shapes.cell_text(row) for row in objects],
            "Detection": [data.detections.shapes.cell_text(row) for row in rows],
        }
        return pd.DataFrame(columns)

    def numbers(self) -> dict[str, Json]:
        return {"only_box_right": len(self.cases[0])}

    def terse(self) -> Iterator[Block]:
        yield Paragraph(self.lead)

    def full(self) -> Iterator[Block]:
        objects, detections = self.cases
        yield Paragraph(self.asks, "h2")
        yield Paragraph(self.lead)
        shown = zip(objects[:_SHOWN].tolist(), detections[:_SHOWN].tolist(), strict=True)
        yield self.gallery(
            [Highlight(int(self.data.truth.image[truth]), detection, truth) for truth, detection in shown]
        )
        if len(objects):
            yield Download("All of these, as CSV", "only-the-box-right.csv", self.table)


SHAPE_ERRORS: dict[str, type[JointErrors | OnlyBoxRight]] = {
    "keypoints": JointErrors,
    "mask": OnlyBoxRight,
    "rotated": OnlyBoxRight,
}
"""By the key of the geometry."""
