"""Counterflow for Java programs and ProM."""
