"""Node labels and properties: rules that make them from words, and the choice among those."""
