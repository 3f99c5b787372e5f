"""From an event log to a situation table. The only place that resolves feature names."""
