"""The person's body, estimated from head and hands."""
