"""Boxes from an object detector, judged against the true boxes."""
