"""Counterfactual explanations for the cases of an event log."""
