"""serialize and unserialize."""
