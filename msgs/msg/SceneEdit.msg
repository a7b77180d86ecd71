# One change to the world. Poses are in the world frame. An action reads only its own fields.
string action  # spawn, move, push, remove, activate, deactivate, rename or join
string id  # the id or name of the body or joint; for join, the new joint's id

string document  # spawn: a scene document, whose origin is put at the pose
geometry_msgs/Pose pose  # move: the body's. join: the joint's, with a hinge about its x axis
bool keep_rotation  # move: use only the pose's position
geometry_msgs/Vector3 impulse_n_s  # push
bool at_position  # push: at the pose's position, not through the centre of mass
string name  # rename
string kind  # join: ball, hinge, slider or fixed
string body_a  # join: an id or a name, or empty for the world
string body_b
