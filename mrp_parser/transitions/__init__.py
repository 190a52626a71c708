"""Transition systems: how a graph over tokens is built, one action at a time."""

from mrp_parser.transitions.amr import AmrSystem
from mrp_parser.transitions.arc_eager import ArcEager, DynamicArcEager
from mrp_parser.transitions.arc_standard import ArcStandard
from mrp_parser.transitions.attach import AttachSystem
from mrp_parser.transitions.eds import EdsSystem
from mrp_parser.transitions.list_arc_eager import ListArcEager
from mrp_parser.transitions.swap import SwapSystem
from mrp_parser.transitions.system import TransitionSystem
from mrp_parser.transitions.ucca import UccaSystem

SYSTEMS: dict[str, type[TransitionSystem]] = {
    system.name: system
    for system in (
        EdsSystem,
        ArcStandard,
        ArcEager,
        DynamicArcEager,
        SwapSystem,
        AttachSystem,
        ListArcEager,
        UccaSystem,
        AmrSystem,
    )
}
