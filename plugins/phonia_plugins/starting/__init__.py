"""A first spec for someone's data, and the schema by which an editor completes it."""
