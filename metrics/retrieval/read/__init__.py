"""Tables to rankings. The app and the command share this path."""
