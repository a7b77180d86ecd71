# What the body indices of BodyState refer to. Sent at the start and after each change.
int64 revision  # as BodyState.scene_revision
string[] bodies  # a scene document for each index; a removed body keeps its place
geometry_msgs/Vector3 gravity_m_s2
geometry_msgs/Pose spawn
