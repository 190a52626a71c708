"""Decoders turn a network's scores into skeletons. Each family of parsers has a folder here."""

from importlib import import_module

from mrp_parser.decoders.decoder import Candidate, Decoder, Example, PartScores, Search

__all__ = ["Candidate", "Decoder", "Example", "PartScores", "Search"]

# Importing a family registers it. A framework's default is the first that serves it.
for _family in "transition", "biaffine", "tagged_nodes", "text_to_graph", "am":
    import_module(f"{__name__}.{_family}.decoder")
