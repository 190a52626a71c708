"""Parsing without steps: words get their nodes, and nodes point at their arguments and spans."""
