"""One definition for each opcode. The specialiser derives the named handlers from them."""
