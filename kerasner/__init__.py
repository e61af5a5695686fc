"""Named-entity recognition on any CPU."""
