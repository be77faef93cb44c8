"""A summary as a report, terminal text or JSON, and the style that figures share."""
