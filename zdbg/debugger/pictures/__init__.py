"""Boxes and arrows: one layout, and the formats that it is drawn in."""
