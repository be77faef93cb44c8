"""From files as tools write them, to one side's annotations. Nothing here knows of the other side."""
