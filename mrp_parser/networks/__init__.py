"""The torch modules: from word pieces to the scores that decoders ask for."""
