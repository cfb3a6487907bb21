"""The processes of a session, and what passes between them."""
