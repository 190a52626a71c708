"""Getting answers out of a graph: walking it, listing its facts, and searching it."""
