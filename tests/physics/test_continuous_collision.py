"""Nothing fast gets through anything, on either engine and with default settings."""

from dataclasses import replace
from importlib.util import find_spec

import pytest

from rig_nodes.plugins.config import RigConfig
from rig_nodes.runner.embedded import Rig
from rig_nodes.scene.joint_fitting import joint_at
from rig_nodes.scene.model import ENDLESS_FLOOR, Scene, SceneBody
from rig_nodes.signals.clock import TICK_S
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.shapes import Box, Capsule, Mesh, Sphere
from rig_nodes.tracking.sources.script import Script

SHOTS = 12
CORNERS = ((0.03, 0.0, 0.0), (-0.02, 0.03, 0.0), (-0.02, -0.02, 0.03), (-0.02, -0.02, -0.03))
PROJECTILES = {
    "ball": (Sphere(0.03),),
    "pellet": (Sphere(0.005),),
    "cube": (Box((0.02, 0.02, 0.02)),),
    "rod": (Capsule(0.01, 0.3),),
    "dumbbell": (Sphere(0.02, Pose((0, 0, 0.1))), Sphere(0.02, Pose((0, 0, -0.1)))),
    "mesh": (Mesh(CORNERS, ((0, 1, 2), (0, 2, 3), (0, 3, 1), (1, 3, 2))),),
}
BOARD = SceneBody("board", "static", Pose((0, 0, 5)), (Box((0.005, 9, 2)),), 1e3)
WITH_MUJOCO = pytest.mark.skipif(not find_spec("mujoco"), reason="needs MuJoCo")
ENGINES = pytest.mark.parametrize("engine", ["pybullet", pytest.param("mujoco", marks=WITH_MUJOCO)])


def shots(shapes, speed_m_s, name="shot", **fields):
    """Side by side, and each at a different phase of the tick."""
    return [
        SceneBody(
            f"{name}{n}",
            "dynamic",
            Pose((-speed_m_s * TICK_S * (3 + n / SHOTS), n - 6.0, 5)),
            shapes,
            0.1,
            (speed_m_s, 0, 0),
            **fields,
        )
        for n in range(SHOTS)
    ]


def after(engine, bodies, joints=(), seconds=0.08):
    scene = Scene(tuple(bodies), vec.ZERO, Pose((0, 50, 0)), joints=tuple(joints))
    with Rig(RigConfig(scene=scene, settings={"engine": engine})) as rig:
        list(rig.play(Script().wait(seconds)))
        return {body.id: body for body in rig.world.bodies()}


def x_m(bodies, name="shot"):
    return [bodies[f"{name}{n}"].pose.position[0] for n in range(SHOTS)]


@ENGINES
@pytest.mark.parametrize(
    ("kind", "speed_m_s"), [("static", 15), ("static", 50), ("kinematic", 15), ("dynamic", 50)]
)
@pytest.mark.parametrize("projectile", PROJECTILES)
def test_a_fast_body_is_stopped_by_a_thin_board(engine, projectile, kind, speed_m_s):
    bodies = after(engine, [replace(BOARD, kind=kind), *shots(PROJECTILES[projectile], speed_m_s)])
    assert max(x_m(bodies)) < bodies["board"].pose.position[0]


def test_a_rod_that_spins_about_its_length_is_not_slowed_by_what_it_passes():
    start, rod = (0.02, 0.0, 5.0), (Box((0.01, 0.01, 0.38)),)
    spinning = SceneBody("rod", "dynamic", Pose(start), rod, 0.9, (0, 3, 0), (0, 0, 300))
    passed_m = after("pybullet", [BOARD, spinning], seconds=0.1)["rod"].pose.position[1]
    assert passed_m == pytest.approx(0.3, abs=0.03)


def test_a_fast_ball_is_stopped_by_a_sheet_of_triangles():
    corners = ((0, -9, -2), (0, 9, -2), (0, 9, 2), (0, -9, 2))
    sheet = replace(BOARD, shapes=(Mesh(corners, ((0, 1, 2), (0, 2, 3))),))
    assert max(x_m(after("pybullet", [sheet, *shots(PROJECTILES["ball"], 30)]))) < 0


@ENGINES
def test_a_rod_is_stopped_by_a_wire_that_its_centre_would_miss(engine):
    across = Pose((0, 0, 5.1), quat.about(vec.X, 1.5707963))
    wire = SceneBody("wire", "static", across, (Capsule(0.003, 20),))
    bodies = after(engine, [wire, *shots(PROJECTILES["rod"], 20)], seconds=0.04)
    assert max(bodies[f"shot{n}"].velocity_m_s[0] for n in range(SHOTS)) < 15


def test_a_near_miss_is_not_slowed():
    balls, under = shots(PROJECTILES["ball"], 30), replace(BOARD, pose=Pose((0, 0, 5 - 2 - 0.05)))
    assert x_m(after("pybullet", [under, *balls])) == x_m(after("pybullet", balls))


@ENGINES
def test_two_fast_balls_meet_head_on_and_keep_their_momentum(engine):
    ball = PROJECTILES["ball"]
    bodies = after(engine, [*shots(ball, 40), *shots(ball, -20, "other")])
    assert [bodies[each].velocity_m_s[0] for each in bodies] == pytest.approx(
        [10] * 2 * SHOTS, abs=0.5
    )


@ENGINES
def test_a_fast_kinematic_paddle_hits_what_is_at_rest(engine):
    paddle = replace(BOARD, kind="kinematic", pose=Pose((-1, 0, 5)), velocity_m_s=(20, 0, 0))
    balls = [replace(each, velocity_m_s=vec.ZERO) for each in shots(PROJECTILES["ball"], 20)]
    bodies = after(engine, [paddle, *balls])
    assert min(x_m(bodies)) > bodies["board"].pose.position[0]


@ENGINES
@pytest.mark.parametrize("kind", ["hinge", "ball"])
def test_jointed_bodies_are_stopped_too(engine, kind):
    first = shots(PROJECTILES["ball"], 20)
    second = [
        replace(b, id=f"tail{n}", pose=b.pose.moved((0, 0, 0.2))) for n, b in enumerate(first)
    ]
    joints = [
        joint_at(f"joint{n}", kind, a, b, a.pose.moved((0, 0, 0.1)))
        for n, (a, b) in enumerate(zip(first, second, strict=True))
    ]
    bodies = after(engine, [BOARD, *first, *second], joints)
    assert max(x_m(bodies) + x_m(bodies, "tail")) < 0


@ENGINES
@pytest.mark.parametrize("start_m", [1.0, 1.1, 1.2, 1.3])
def test_a_pellet_hits_the_player(engine, start_m):
    pellet = SceneBody(
        "it", "dynamic", Pose((start_m, 0, 1.35)), (Sphere(0.005),), 0.01, (-60, 0, 0)
    )
    scene = Scene((*ENDLESS_FLOOR.bodies, pellet))
    with Rig(RigConfig(scene=scene, settings={"engine": engine})) as rig:
        list(rig.play(Script().wait(0.05)))
        assert rig.world.bodies()[1].velocity_m_s[0] > -30


def test_a_small_elastic_ball_bounces_back_to_its_height():
    floor = replace(ENDLESS_FLOOR.bodies[0], restitution=1.0)
    ball = SceneBody("it", "dynamic", Pose((3, 0, 2)), (Sphere(0.02),), restitution=1.0)
    with Rig(RigConfig(scene=Scene((floor, ball)))) as rig:
        heights_m = [t.state.bodies[0].pose.position[2] for t in rig.play(Script().wait(1.4))]
    assert max(heights_m[100:]) == pytest.approx(2, rel=0.01)
