"""Error analysis: one self-contained page about where a parser's graphs differ from gold ones.

analysis = analyse(read("gold.mrp"), read("system.mrp"))
Path("page.html").write_text(page(analysis, "gold.mrp", "system.mrp"), encoding="utf-8")
"""

from mrp_parser.report.analysis import Analysis, analyse
from mrp_parser.report.document import PICTURES, page

__all__ = ["PICTURES", "Analysis", "analyse", "page"]
