"""The answer to each question about a search."""
