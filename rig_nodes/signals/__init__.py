"""The values that stages exchange, and the stage protocols."""
