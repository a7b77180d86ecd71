# How strongly each controller should buzz, left then right. Sent on each tick that either is
# above zero, and once when both have stopped.
std_msgs/Header header
int64 tick
float64[2] vibrations  # 0 to 1
