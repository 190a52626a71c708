"""What the bundled AllenNLP calls in place of its own code.

`build_support/edits.py` puts in each call, behind a late import, since these modules import
AllenNLP. They serve any model, and not just the parser.
"""
