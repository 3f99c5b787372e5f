"""Which features to learn from and which to pull: recommendation, leaks, ties and trimming."""
