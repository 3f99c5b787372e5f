"""Charts, drawn by matplotlib for reports and notebooks alike. Import these only to draw."""
