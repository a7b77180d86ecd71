import csv
from dataclasses import replace

import pytest

from rig_nodes import Pose, Rig, RigConfig, Tracking
from rig_nodes.anatomy.joints import HINGES
from rig_nodes.runner.trace import open_trace
from rig_nodes.scene.model import ENDLESS_FLOOR, Scene, SceneBody
from rig_nodes.signals.body_state import BodyPose
from rig_nodes.signals.hand_state import HandState
from rig_nodes.spatial.shapes import Sphere

ODD_ID = 'a "ball",\r100%s é'
BALL = SceneBody(ODD_ID, "dynamic", Pose((9, 0, 5)), (Sphere(0.1),))
CONFIG = RigConfig(scene=Scene((*ENDLESS_FLOOR.bodies, BALL), spawn=Pose((3, 0, 0))))
HEAD, LEFT, RIGHT = (0.1, 0.0, 1.63), (0.35, 0.25, 1.1), (0.35, -0.2, 1.3)


@pytest.fixture(scope="module")
def states():
    """Half a second of standing. The ball is removed for the last tick."""
    with Rig(CONFIG) as rig:
        found = []
        for tick in range(73):
            if tick == 72:
                rig.remove_body(ODD_ID)
            tracking = Tracking(tick, tick / 144, Pose(HEAD), (Pose(LEFT), Pose(RIGHT)))
            found.append(rig.step(tracking).state)
    return found


def written(tmp_path, states):
    with open_trace(tmp_path / "trace.csv", CONFIG) as add_row:
        for state in states:
            add_row(state)
    with (tmp_path / "trace.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def point(row, name):
    return [float(row[f"{name}_{axis}"]) for axis in "xyz"]


def test_the_columns_are_the_promised_ones(tmp_path, states):
    poses = ("room", "head", "left", "right", f"body_{ODD_ID}")
    joints = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
    points = ("pelvis", "neck", "com", *(f"{s}_{j}" for s in ("left", "right") for j in joints))
    [row] = written(tmp_path, states[:1])
    assert None not in row.values()
    assert set(row) == {
        *("tick", "t", "grounded", "support_force", "left_holding", "right_holding"),
        *(f"{name}_{axis}" for name in (*poses, *points) for axis in "xyz"),
        *(f"{name}_q{axis}" for name in poses for axis in "xyzw"),
        *(f"{kind}_{hinge.name}" for kind in ("torque", "cap") for hinge in HINGES),
    }


def test_a_row_describes_a_standing_body_in_the_world(tmp_path, states):
    row = written(tmp_path, states)[-1]
    assert (row["tick"], float(row["t"]), row["grounded"]) == ("72", 0.5, "1")
    assert point(row, "room") == pytest.approx((3, 0, 0), abs=0.01)
    for name, (x, y, z) in {"head": HEAD, "left": LEFT, "right": RIGHT}.items():
        assert point(row, name) == pytest.approx((x + 3, y, z), abs=0.02)
    names = ("left_ankle", "left_knee", "pelvis", "com", "neck", "head")
    heights = [point(row, name)[2] for name in names]
    assert heights == sorted(heights)
    assert float(row["support_force"]) == pytest.approx(65 * 9.81, rel=0.1)
    for kind, values in {"torque": states[-1].torques_nm, "cap": states[-1].caps_nm}.items():
        cells = [float(row[f"{kind}_{hinge.name}"]) for hinge in HINGES]
        assert cells == pytest.approx(values, abs=1e-4)


def test_the_support_force_is_the_upward_part(tmp_path, states):
    [row] = written(tmp_path, [replace(states[0], support_force_n=(300, 0, 400))])
    assert float(row["support_force"]) == 400


def test_a_body_has_empty_cells_once_it_is_removed(tmp_path, states):
    *_, before, after = written(tmp_path, states)
    assert point(before, f"body_{ODD_ID}") == pytest.approx((9, 0, 3.8), abs=0.05)
    assert [cell for name, cell in after.items() if name.startswith("body_")] == [""] * 7


def test_a_held_body_is_named_and_a_spawned_one_gets_columns(tmp_path, states):
    later = replace(CONFIG.scene, bodies=(*CONFIG.scene.bodies, replace(BALL, id="new")))
    holding = (HandState(), HandState(holding=1))
    arrived = replace(states[1], bodies=(*states[1].bodies, BodyPose(2, Pose((1, 2, 3)))))
    with open_trace(tmp_path / "trace.csv", CONFIG) as add_row:
        add_row(replace(states[0], hands=holding))
        add_row(arrived, later)
    with (tmp_path / "trace.csv").open(newline="", encoding="utf-8") as file:
        first, second = csv.DictReader(file)
    assert (first["left_holding"], first["right_holding"]) == ("", ODD_ID)
    assert (first["body_new_qw"], point(second, "body_new")) == ("", [1, 2, 3])
    assert [path.name for path in tmp_path.iterdir()] == ["trace.csv"]
