"""Putting detections and ground truth on the same images, classes and scale. Nothing here knows of a file format."""
