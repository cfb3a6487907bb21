"""Where the members of Zend's structs come from."""
