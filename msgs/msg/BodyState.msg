# The simulated world after a tick, in the world frame.
# A body is an index into the scene's bodies, or -1 for none.
std_msgs/Header header
int64 tick
int64 command_tick  # the command that this tick applied
geometry_msgs/Pose room
geometry_msgs/Pose warp  # the teleports and snap turns carried out so far
float64[] segments  # rows of: x y z qx qy qz qw, in the segment table's order
geometry_msgs/Vector3 pelvis_velocity_m_s
geometry_msgs/Point centre_of_mass

# One value for each hinge, in the joint table's order.
float64[] angles_rad
float64[] velocities_rad_s
float64[] torques_nm  # feed-forward included
float64[] caps_nm  # in the direction of the torque

bool grounded
geometry_msgs/Vector3 support_force_n
float64[] contacts  # rows of: segment, body, point x y z, normal x y z, gap (m), force (N), static
float64[] probes  # rows of: body, x y z of point, normal, velocity (m/s) and spin (rad/s), mass
float64[] bodies  # rows of: body, x y z qx qy qz qw, for each one that is not static
int32[] removed_bodies
int64 scene_revision  # counts the changes to the scene; bodies are only ever appended

HandState[2] hands
float64[] holstered  # rows of: holster, body, mass (kg)
int32 seat  # the body that is sat on
geometry_msgs/Pose seat_pose  # where the seat holds the pelvis
float64[] events  # rows of: kind, segment, body, through, point x y z, force (N)
bool[2] planted  # which feet are on the ground, and bear the support
geometry_msgs/Vector3 support_torque_nm  # on the pelvis, at whose origin support_force_n acts
# Rows of: segment, body, the held body that is touched or -1, point x y z, normal x y z,
# normal force (N), friction x y z (N).
float64[] contact_forces
geometry_msgs/Vector3 pull_n  # the force of other rigs' grips on this body
bool is_absent  # the body has left the world: its poses are its last ones, and the scene's are current
