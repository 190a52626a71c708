"""A transducer that writes a graph in a plain notation, after Hitachi (Ozaki et al. 2020)."""
