"""Records the table of one version of PHP from its installed headers, with the C compiler."""
