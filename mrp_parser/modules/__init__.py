"""The network's parts: word embedder, state encoders, action scorer and tagger."""
