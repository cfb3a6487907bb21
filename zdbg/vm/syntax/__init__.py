"""Source bytes to a tree of Zend's AST nodes."""
