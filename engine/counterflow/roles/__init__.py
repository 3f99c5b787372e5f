"""What each feature is to the organisation, and why."""
