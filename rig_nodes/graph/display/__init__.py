"""The rig in standard messages, for RViz, Foxglove and teleoperation. None of it is in the loop."""
