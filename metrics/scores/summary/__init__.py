"""The answer to each question about scores."""
