"""Simulated processes, peers and timings. Run one as in `python -m benchmarks.truth`."""
