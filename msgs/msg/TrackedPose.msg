# A device's pose, which means nothing while the device is not tracked.
bool tracked
geometry_msgs/Pose pose
