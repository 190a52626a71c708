"""The registered AllenNLP components, and what `allennlp train` needs around them."""
