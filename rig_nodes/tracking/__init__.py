"""Tracking sources and recordings."""
