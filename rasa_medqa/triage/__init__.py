"""Recognising emergencies and a risk of self-harm."""
