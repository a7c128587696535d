"""Health question answering for Rasa. docs/reference.md names the public surface."""
