"""From a caller's own arrays, frame or result to the app, or to a report."""
