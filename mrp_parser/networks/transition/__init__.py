"""State encoders: what the parser sees of its stack, list, buffer and history."""

from mrp_parser.networks.transition.state_encoder import StateEncoder

__all__ = ["StateEncoder"]
