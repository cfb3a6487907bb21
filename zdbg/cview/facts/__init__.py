"""All that differs between versions of PHP: one table for each."""
