"""The two Keras models, which are assembled from the components in `kerasner.network`."""
