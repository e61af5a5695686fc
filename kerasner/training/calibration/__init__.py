"""What is fitted on the dev set after training, so that scores are probabilities."""
