# The scene's active joints that have moved since the last message.
std_msgs/Header header
int64 tick
SceneItem[] joints
