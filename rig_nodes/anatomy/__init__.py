"""From a person's measurements to a skeleton, its limits, its muscles and its URDF."""
