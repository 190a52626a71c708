"""Transitions between tagged nodes: words get their nodes, and a stack builds the arcs."""
