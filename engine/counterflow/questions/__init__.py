"""The questions that a study answers, as plain functions that return finished results."""
