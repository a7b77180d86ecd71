# The size of the player's body.
float64 height_m
float64 mass_kg
float64 arm_length_m  # shoulder joint to wrist; 0 takes it from the height
float64 floor_offset_m  # added to tracked heights
float64 seated_eye_height_m  # 0 for a player who stands
int64 tick  # the first that simulates this body; not read on new_measurements
