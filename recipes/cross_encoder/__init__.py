"""Makes the shipped cross-encoder, as adapters on the shipped encoder."""
