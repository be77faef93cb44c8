"""One summary for each question about a detector."""
