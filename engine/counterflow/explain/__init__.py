"""Counterfactuals of a case, and the search for those that meet the goal."""
