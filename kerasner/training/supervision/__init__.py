"""Learning from labels that are incomplete: partial labels, and distant supervision from lists of names."""
