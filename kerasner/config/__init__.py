"""The settings of a run: their defaults, presets, validation and migration."""
