# What the headset and the controllers report on one tick, in the room frame.
# Pairs are left, then right.
std_msgs/Header header
int64 tick
float64 time_s
TrackedPose head
TrackedPose[2] hands
Controls[2] controls
