"""Settings, batches, the training loop and run folders."""
