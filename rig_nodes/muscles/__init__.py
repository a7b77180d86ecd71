"""Capped muscle commands that make the ragdoll match its targets."""
