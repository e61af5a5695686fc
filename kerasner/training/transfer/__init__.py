"""Starting from a trained model: fine-tuning it, adding types to it, or using its word vectors."""
