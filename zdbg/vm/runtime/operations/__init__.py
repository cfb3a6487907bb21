"""What PHP's operators and conversions do to values."""
