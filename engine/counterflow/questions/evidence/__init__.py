"""Holding a claim against the log, by estimates that share none of the model's assumptions about form."""
