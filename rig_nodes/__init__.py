"""A full-body physics player for VR."""
