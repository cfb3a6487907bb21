"""PHP 7.0's Zend Engine. It knows no debugger: it offers hooks."""
