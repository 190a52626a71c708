"""Alignment of AMR graphs with their sentences: which tokens evoke each concept and constant.

aligner = Aligner.fit(corpus)  # pairs of a graph and its tokens
alignment = aligner.align(graph, tokens)
"""

from mrp_parser.alignment.aligner import Aligner
from mrp_parser.alignment.given import AlignmentCompanion, given_alignment
from mrp_parser.alignment.parts import Alignment, Part

__all__ = ["Aligner", "Alignment", "AlignmentCompanion", "Part", "given_alignment"]
