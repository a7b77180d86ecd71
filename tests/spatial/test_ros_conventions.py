"""Our quaternions and Euler angles are those of tf_transformations, and of its base."""

import random

import numpy as np
import pytest
import transforms3d

from rig_nodes.spatial import quat


class Transforms3d:
    """As tf_transformations calls it, which has w last."""

    @staticmethod
    def quaternion_from_euler(*angles):
        return np.roll(transforms3d.euler.euler2quat(*angles, "sxyz"), -1)

    @staticmethod
    def euler_from_quaternion(q):
        return transforms3d.euler.quat2euler(np.roll(q, 1), "sxyz")

    @staticmethod
    def quaternion_multiply(a, b):
        return np.roll(transforms3d.quaternions.qmult(np.roll(a, 1), np.roll(b, 1)), -1)

    @staticmethod
    def quaternion_matrix(q):
        return transforms3d.quaternions.quat2mat(np.roll(q, 1))


@pytest.mark.parametrize("name", ["tf_transformations", "transforms3d"])
def test_rotations_mean_the_same(name):
    theirs = Transforms3d if name == "transforms3d" else pytest.importorskip(name)
    rng = random.Random(5)
    for _ in range(200):
        angles, other = ([rng.uniform(-r, r) for r in (3.1, 1.5, 3.1)] for _ in range(2))
        a, b = quat.from_euler(*angles), quat.from_euler(*other)
        assert a == pytest.approx(tuple(theirs.quaternion_from_euler(*angles)))
        assert quat.to_euler(b) == pytest.approx(theirs.euler_from_quaternion(b))
        assert quat.multiply(a, b) == pytest.approx(tuple(theirs.quaternion_multiply(a, b)))
        turned = theirs.quaternion_matrix(a)[:3, :3] @ other
        assert quat.rotate(a, other) == pytest.approx(tuple(turned))
