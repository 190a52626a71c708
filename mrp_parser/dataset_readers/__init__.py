"""From files to AllenNLP instances: the reader, its token indexers and the vocabulary."""
