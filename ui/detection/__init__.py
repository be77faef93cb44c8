"""The sidebar and the sections for detections."""
