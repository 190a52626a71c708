"""The shared types: graphs, tokens and skeletons, and the rules that make a graph valid."""
