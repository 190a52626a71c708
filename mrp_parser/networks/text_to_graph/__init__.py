"""The heads of the transducer."""
