"""The records described, before any model."""
