# The limits of what may act on the pelvis from outside. No force when not grounded.
bool grounded
int32 ground_body  # an index into the scene's bodies, or -1
geometry_msgs/Point ground_point
float64 max_lift_n
float64 max_side_n
float64 max_torque_nm
