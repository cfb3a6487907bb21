"""PHP's values, on any engine."""
