"""Builds the mended AllenNLP that our wheel carries. See docs/allennlp.md."""
