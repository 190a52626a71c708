"""Abstract Meaning Representation, and the aligner that finds the tokens of each concept."""
