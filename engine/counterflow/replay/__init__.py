"""A model, some cases and actions give counterfactual values and timelines."""
