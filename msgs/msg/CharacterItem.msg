# A deployed character as it is now, in the world frame.
string id
string model  # the file's path
string state  # awake, asleep or inactive
geometry_msgs/Pose pose  # of its first body
float64 mass_kg
int64 bodies  # that the engine simulates
int64 secondary_bodies  # hair, skirts and the like
int64 steps  # in which it was awake
int64 contacts  # points at which it presses on something else
int64 self_contacts  # points at which it presses on itself
int64 static_contact_bodies  # its bodies that press on something static
int64 sleeps  # times that it has fallen asleep
float64 asleep_s  # since the last of them; 0 while it is awake
