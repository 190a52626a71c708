"""Transition systems: how a graph over tokens is built, one action at a time."""

from mrp_parser.transitions.eds import EdsSystem
from mrp_parser.transitions.system import TransitionSystem

SYSTEMS: dict[str, type[TransitionSystem]] = {EdsSystem.name: EdsSystem}
