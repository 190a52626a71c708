"""A transition-based parser from text to semantic graphs.

Importing this package loads neither torch nor AllenNLP. AllenNLP finds the
registered components by importing every submodule.
"""

__version__ = "0.1.0"
