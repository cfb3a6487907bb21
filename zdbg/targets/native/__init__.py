"""A real `php` as the target."""
