"""From files as tools write them, to boxes."""
