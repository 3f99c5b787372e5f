"""Simulated processes that keep their noise, so that advice can be replayed in them."""
