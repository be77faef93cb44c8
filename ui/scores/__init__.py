"""The picker for scores, and the sections of their pages."""
