"""Objects from creation to collection, and the standard object handlers."""
