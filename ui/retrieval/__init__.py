"""The picker for retrieval, and the sections of its pages."""
