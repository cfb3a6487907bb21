"""Syntax trees to op arrays."""
