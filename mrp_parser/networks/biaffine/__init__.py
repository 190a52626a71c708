"""The heads of the biaffine family."""
