"""DM, the dependencies between words that follow from an EDS (Ivanova et al. 2012).

`rules` says what becomes of each predicate, `words` finds the tokens of each node,
`conversion` draws the edges, and `tags` gives lemmas, parts of speech and frames.
"""

from mrp_parser.graphs.dm.conversion import from_eds

__all__ = ["from_eds"]
