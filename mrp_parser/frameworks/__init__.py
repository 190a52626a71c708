"""Frameworks: each translates between its graphs and the skeletons that decoders build."""

from mrp_parser.frameworks.amr.framework import Amr
from mrp_parser.frameworks.eds import Eds
from mrp_parser.frameworks.framework import Framework
from mrp_parser.frameworks.sdp import Dm, Psd, Sdp
from mrp_parser.frameworks.ucca import Ucca
from mrp_parser.frameworks.ud import EnhancedUd, Ud

FRAMEWORKS: dict[str, type[Framework]] = {
    framework.name: framework for framework in (Eds, Sdp, Dm, Psd, Ucca, Amr, Ud, EnhancedUd)
}
