# Draw a point of a body softly toward a goal, until the next message.
string body  # an id or a name; empty lets go
geometry_msgs/Point point_on_body  # in the body's frame
geometry_msgs/Point goal  # in the world
