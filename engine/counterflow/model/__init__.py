"""The structural causal model: an ensemble, its checks and its file."""
