"""Parsing by transitions: a graph is built over the tokens, one action at a time."""
