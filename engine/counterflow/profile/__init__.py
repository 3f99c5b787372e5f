"""What the shape of a log shows, whatever its activities and attributes are called."""
