"""gdb for PHP's Zend Engine, with nothing to build."""
