"""What the neural networks share: features, storage, training and serving."""
