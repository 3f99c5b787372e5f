"""What the user asks: settings, goals, limits, and values with their units."""
