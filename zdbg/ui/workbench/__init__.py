"""The full-screen front end."""

import os

# Textual reads these as it loads. The kitty key protocol loses Chinese input in some terminals.
os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
os.environ.setdefault("TEXTUAL_FPS", "120")
