"""Saarland's AM dependency parser (Groschwitz et al. 2018; Donatelli et al. 2019)."""
