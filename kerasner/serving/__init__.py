"""The web server behind `kerasner serve`. docs/serving.md is the guide."""
