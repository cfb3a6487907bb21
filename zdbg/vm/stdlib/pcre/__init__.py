"""preg_*: PHP 7.0 has PCRE 8, which PCRE2 stands in for."""
