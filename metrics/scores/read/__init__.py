"""Tables to scores. The app and the command share this path."""
