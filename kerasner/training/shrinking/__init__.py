"""Making a trained network smaller and faster, and winning back the accuracy that this costs."""
