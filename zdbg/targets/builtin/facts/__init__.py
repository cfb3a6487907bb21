"""The facts of PHP 7.0, which the built-in engine is."""
