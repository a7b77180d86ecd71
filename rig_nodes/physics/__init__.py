"""The simulated world. The only importer of pybullet."""
