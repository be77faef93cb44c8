"""Scores and labels: one model, several, or classes."""
