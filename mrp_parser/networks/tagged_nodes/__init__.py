"""The heads of the parser whose stack links tagged nodes."""
