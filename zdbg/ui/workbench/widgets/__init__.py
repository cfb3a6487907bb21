"""The panes and bars. Each draws only the lines that are in view."""
