"""Transition systems: how a graph over tokens is built, one action at a time."""

from mrp_parser.decoders.transition.system import TransitionSystem
from mrp_parser.decoders.transition.systems.amr import AmrSystem
from mrp_parser.decoders.transition.systems.arc_eager import ArcEager, DynamicArcEager
from mrp_parser.decoders.transition.systems.arc_standard import ArcStandard
from mrp_parser.decoders.transition.systems.attach import AttachSystem
from mrp_parser.decoders.transition.systems.eds import EdsSystem
from mrp_parser.decoders.transition.systems.list_arc_eager import ListArcEager
from mrp_parser.decoders.transition.systems.swap import SwapSystem
from mrp_parser.decoders.transition.systems.ucca import UccaSystem

# A framework's default is the first that serves it.
SYSTEMS: dict[str, type[TransitionSystem]] = {
    system.name: system
    for system in (
        EdsSystem,
        SwapSystem,
        ArcStandard,
        ArcEager,
        DynamicArcEager,
        ListArcEager,
        AttachSystem,
        UccaSystem,
        AmrSystem,
    )
}
