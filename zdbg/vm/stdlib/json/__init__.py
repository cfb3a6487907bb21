"""json_encode and json_decode."""
