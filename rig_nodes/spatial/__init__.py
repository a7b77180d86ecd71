"""Vectors, quaternions, poses and shapes, as plain tuples: numpy is slower at this size."""
