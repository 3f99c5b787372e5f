"""The stages of a study, wired together. Each is computed once, on first use, and gives plain values."""
