"""The full-screen front end.

The app passes the session's events to the model, and has the screen redraw. The screen places the
widgets and hands out the keys. A widget draws from the model and sends commands through it; what
concerns other widgets it posts as a message. Imports run the same way: app, screen, widgets, model.
"""

import os

# Textual reads these as it loads. The kitty key protocol loses Chinese input in some terminals.
os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
os.environ.setdefault("TEXTUAL_FPS", "120")
