"""Once a table is read, its names and its unused columns may contradict the reading. Each check says how."""

from typing import NamedTuple

from ...core.errors import Cure, Note, Option, listing
from ...tables import names
from ...tables.table import Column
from .roles import Options, Roles, is_tp_or_fp


class Reading(NamedTuple):
    roles: Roles
    options: Options
    spare: list[Column]


def _detections_without_a_total(reading: Reading) -> Note | None:
    if not any(map(is_tp_or_fp, reading.roles.labels)) or reading.options.total is not None or reading.options.totals:
        return None
    return Note(
        "The labels are TP and FP, but the total of positives is not given. "
        "Objects that were never detected are then not counted, which inflates AP.",
        Cure("Give the total", Option.TOTAL_POSITIVES),
    )


def _distances(reading: Reading) -> Note | None:
    far = [column.name for column in reading.roles.scores if names.says(column.header, names.DISTANCE)]
    if not far or reading.options.lower_is_better:
        return None
    return Note(
        f"Higher values of {listing(far)} rank first.", Cure("If they are distances, say so", Option.LOWER_IS_BETTER)
    )


def _unused_weights(reading: Reading) -> Note | None:
    unused = [column.name for column in reading.spare if column.is_numeric and names.says(column.header, names.WEIGHT)]
    if not unused or reading.options.weight:
        return None
    return Note(f"Column {listing(unused)} is not used as weights.", Cure("To use it, choose it", Option.WEIGHT))


CHECKS = (_detections_without_a_total, _distances, _unused_weights)
