"""Functions, classes and namespaces."""
