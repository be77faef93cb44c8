"""What every kind of data shares: the frame, settings, uploads, escaping and background work."""
