# What a live source knows beyond the Tracking of the same tick. Pairs are left, then right.
std_msgs/Header header
int64 tick
string session  # waiting, idle, visible or focused
DeviceState head
DeviceState[2] hands
