"""mb_*: strings as characters."""
