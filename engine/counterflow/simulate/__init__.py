"""Processes that keep their noise, so that any advice can be replayed. They share no code with the model."""
