# One device as the runtime reports it, in the room frame.
bool valid  # The pose can be used, though it may be inferred or the last one known.
bool tracked  # The pose is being measured.
geometry_msgs/Pose pose
bool has_velocity
geometry_msgs/Vector3 velocity_m_s
geometry_msgs/Vector3 spin_rad_s
