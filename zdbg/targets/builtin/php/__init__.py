"""The built-in engine's side of the PHP level: what is true of this engine and of 7.0 alone."""
