"""Processes with clocks and queues, on SimPy, in which the other cases go on competing during a replay."""
