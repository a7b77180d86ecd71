# The launch files load this for every node. It holds the settings that are most often changed, at
# their defaults. `rig settings` lists them all. Copy it, and pass your copy as params_file:=.
/**:
  ros__parameters:
    # ground_control and muscle_controller. These three can be set while running.
    strength: 1.0
    strength_preset: normal
    speed: 1.0

    # true_body
    seated: false

    # muscle_controller
    correction_hz: 12.0

    # physics_sim
    solver_iterations: 50
    leg_collision: false

    # renderer
    ghosts: false

    # state_publisher. These can be set while running.
    tf_rate_hz: 36
    marker_rate_hz: 12
    hand_rate_hz: 144
