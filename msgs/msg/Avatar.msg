# The character that the player wears.
int64 tick  # the first that simulates it, which may be still to come
string document  # as in an avatar file, in JSON; empty for the player's own body
