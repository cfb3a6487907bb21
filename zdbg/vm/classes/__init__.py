"""Declaring classes: inheritance, interfaces and traits."""
