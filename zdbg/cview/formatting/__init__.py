"""Values as text, in gdb's formats, and the notes that decode them."""
