"""Compiles the modules that a tick spends its time in, from their own plain Python source."""
