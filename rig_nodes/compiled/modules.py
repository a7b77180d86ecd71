"""The list of compiled modules, and the choice between their compiled code and their source."""

import os
import sys
from collections.abc import Sequence
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import spec_from_file_location

_BY_PACKAGE = {
    "spatial": "vec quat scalar pose",
    "anatomy": "limb ball_joint wrist arm leg dynamics kinematics self_proximity",
    "true_body": "smoothing trunk planted_hips hip_inertia lying resting low_postures torso"
    " chest_reach giving_way shoulder elbow upper_body jump_filter",
    "true_body.learned": "estimator",
    "ground": "foot ankle seated_legs rest_poses gait terrain room",
    "muscles": "limb_targets torque_angle desired_motion self_clearance floor_clearance",
    "physics.drive": "hinge_drive pelvis_drive fast_motion rig_drive",
    "physics.rig": "ground_probes",
}
MODULES = tuple(
    f"rig_nodes.{package}.{name}"
    for package, names in _BY_PACKAGE.items()
    for name in names.split()
)
ROOT = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))


def is_disabled() -> bool:
    return os.environ.get("RIG_NODES_COMPILED") == "0"


def source_of(module: str) -> str:
    return os.path.join(ROOT, *module.split(".")) + ".py"


def is_in_use() -> bool:
    return not getattr(sys.modules.get(MODULES[0]), "__file__", ".py").endswith(".py")


class _SourceFinder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        return spec_from_file_location(name, source_of(name)) if name in MODULES else None


def select_compiled_or_source() -> None:
    """The modules call each other in C, so either all of them run compiled or none does."""
    if is_disabled() or (os.path.exists(os.path.join(ROOT, "setup.py")) and is_outdated()):
        sys.meta_path.insert(0, _SourceFinder)


def is_outdated() -> bool:
    """Whether any module is newer than its compiled code. In a clone, edits apply at once."""
    for source in map(source_of, MODULES):
        built = source.removesuffix(".py") + EXTENSION_SUFFIXES[0]
        if not os.path.exists(built) or os.path.getmtime(source) > os.path.getmtime(built):
            return True
    return False
