# One controller's inputs.
float64 stick_x  # -1 to 1, to the right
float64 stick_y  # -1 to 1, forward
float64 grip  # 0 to 1
float64 trigger  # 0 to 1
bool primary
