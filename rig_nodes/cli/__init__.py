"""The rig command."""
