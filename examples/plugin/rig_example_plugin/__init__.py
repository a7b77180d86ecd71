"""A tracking source and a True Body for rig_nodes."""
