"""The cascade method: a linear stage, and an encoder for what that stage cannot settle."""
