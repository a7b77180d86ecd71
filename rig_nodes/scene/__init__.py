"""Scene documents as data, with no engine."""
