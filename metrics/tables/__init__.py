"""Bytes to a table, knowing nothing of what its columns are for."""
