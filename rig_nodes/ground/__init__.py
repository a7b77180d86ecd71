"""Controls, support, the room's place in the world, and gait."""
