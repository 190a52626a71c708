"""The heads of the transition family, and the state encoders that they choose among."""

from mrp_parser.networks.transition.state_encoder import StateEncoder

__all__ = ["StateEncoder"]
