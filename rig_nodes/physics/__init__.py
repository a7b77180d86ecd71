"""The simulated world. The only importer of pybullet and of MuJoCo."""
