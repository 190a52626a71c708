"""What the transducer and the AM parser share: they put vertices at words, and spans come after."""
