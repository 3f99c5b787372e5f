"""What sets the cases that miss the goal apart: segments, eras and where the time goes."""
