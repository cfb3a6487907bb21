"""Bytes in other forms: HTML, URLs, base64, digests and packed structures."""
