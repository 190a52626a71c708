"""Small files in every format, and a way to compare graphs whose nodes were renumbered."""

import re
from collections import Counter
from pathlib import Path

from mrp_parser.formats import trees
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node

OWLS = Graph(
    "owls",
    "Owls hunt.",
    "eds",
    nodes=(
        Node(0, "udef_q", (Anchor(0, 4),)),
        Node(1, "named", (Anchor(0, 4),), (("carg", "Owl"), ("NUM", "pl"))),
        Node(2, "_hunt_v_1", (Anchor(5, 10),)),
    ),
    edges=(Edge(0, 1, "BV"), Edge(2, 1, "ARG1")),
    tops=(2,),
)

AMR = """\
# A licence, or any other remark.

# ::id a ::annotator Kim ::preferred
# ::snt Old Bo does not hunt.
(h / hunt-01 :polarity -
   :ARG0 (p / person :wiki "Bo_(owl)" :name (n / name :op1 "Bo")
      :mod (o / old)
      :ARG1-of (s / see-01 :ARG0 p)))

# ::id b
# ::snt Chapter 1
(c / chapter :mod 1)
"""

EDS = """\
#a
{e2:
 _1:udef_q<0:4>[BV x3]
 x3:named<0:4>("Owl"){x NUM pl}[]
 e2:_hunt_v_1<5:10>[ARG1 x3]
}

#b
{e2:
 e2:_rain_v_1<3:9>[]
}

"""

EDS_JSON = """\
[
{"id": "a", "top": "e", "nodes": {"q": {"label": "udef_q", "edges": {"BV": "e"}},
  "e": {"label": "named", "carg": "}{", "edges": {}, "lnk": {"from": 0, "to": 4}}}},
{"id": "b", "top": null, "nodes": {}}
]
"""

MRP = """\
{"id": "a", "framework": "eds", "input": "Hi", "tops": [0], "nodes": [{"id": 0, "label": "hi"}]}
{"id": "b", "framework": "amr", "nodes": [{"id": 0}], "edges": [{"source": 0, "target": 0}]}
"""

SDP = """\
#SDP 2015
#a
1 Owls owl NNS - - n:x ARG1
2 hunt hunt VBP + + v:e-i _

#b
1 Hi hi UH + - _

""".replace(" ", "\t").replace("SDP\t", "SDP ")

CONLLU = """\
#sent_id=a
1 Owls owl NOUN _ _ 2 nsubj 2:nsubj _
2 hunt hunt VERB _ _ 0 root 0:root _

#sent_id=b
1 Hi hi INTJ _ _ 0 root _ _

""".replace(" ", "\t")


def ucca_xml(name, words, units):
    """`units` maps a unit to edges such as "P+A:3", "A*:2" (remote) and ":1" (to a token)."""
    lines = [f'<root passageID="{name}">', '<layer layerID="0">']
    for index, word in enumerate(words.split(), 1):
        lines.append(f'<node ID="0.{index}" type="Word"><attributes text="{word}"/></node>')
    lines += ["</layer>", '<layer layerID="1">']
    for unit, edges in units.items():
        lines.append(f'<node ID="1.{unit}" type="FN"><attributes implicit="{not edges}"/>')
        for labels, remote, child in re.findall(r"([A-Z+]*)(\*?):(\d+)", edges):
            tags = labels.split("+") if labels else ["Terminal"]
            lines.append(f'<edge toID="{int(bool(labels))}.{child}" type="{tags[0]}">')
            lines.append(f'<attributes remote="{bool(remote)}"/>')
            lines += [f'<category tag="{tag}"/>' for tag in tags if len(tags) > 1]
            lines.append("</edge>")
        lines.append("</node>")
    return "\n".join([*lines, "</layer>", "</root>", ""])


UCCA = ucca_xml(
    "a",
    "Bo Lee came and sang .",
    {1: "H:2 L:5 H:6 U:8", 2: "A:3 P:4", 3: ":1 :2", 4: ":3", 5: ":4"}
    | {6: "P+A:7 A*:3 D:9", 7: ":5", 8: ":6", 9: ""},
)

# "Kim's zorbs, who sang, didn't hunt." has a clitic, an unknown word and a scopal operator.
TEXT = "Kim's zorbs, who sang, didn't hunt."
MRS = """\
[ "Kim's zorbs, who sang, didn't hunt."
  TOP: h0
  INDEX: e2 [ e SF: prop TENSE: past MOOD: indicative PROG: - PERF: - ]
  RELS: < [ proper_q<0:3> LBL: h4 ARG0: x5 [ x PERS: 3 NUM: sg IND: + ] RSTR: h6 BODY: h7 ]
          [ named<0:3> LBL: h8 ARG0: x5 CARG: "Kim" ]
          [ def_explicit_q<3:5> LBL: h9 ARG0: x3 [ x PERS: 3 NUM: pl ] RSTR: h10 BODY: h11 ]
          [ poss<3:5> LBL: h12 ARG0: e13 [ e TENSE: untensed ] ARG1: x3 ARG2: x5 ]
          [ _zorbs/nns_u_unknown<6:11> LBL: h12 ARG0: x3 ]
          [ _sing_v_1<17:21> LBL: h12 ARG0: e14 [ e TENSE: past ] ARG1: x3 ]
          [ neg<26:29> LBL: h1 ARG0: e15 ARG1: h16 ]
          [ _hunt_v_1<30:34> LBL: h17 ARG0: e2 ARG1: x3 ] >
  HCONS: < h0 qeq h1 h6 qeq h8 h10 qeq h12 h16 qeq h17 > ]
"""
DMRS = """\
dmrs a {
  ["Nearly all hunt." top=10003 index=10003]
  10000 [_nearly_x_deg<0:6> e];
  10001 [_all_q<7:10>];
  10002 [generic_entity<7:10> x NUM=pl];
  10003 [_hunt_v_1<11:15> e TENSE=pres];
  10001:RSTR/H -> 10002;
  10003:ARG1/NEQ -> 10002;
  10000:MOD/EQ -> 10001;
}
"""
DMRS_JSON = """\
[{"id": "a", "input": "It rains.", "top": 1, "links": [], "nodes": [
  {"nodeid": 1, "predicate": "_rain_v_1", "sortinfo": {"cvarsort": "e", "TENSE": "pres"},
   "lnk": {"from": 3, "to": 8}}]}]
"""
MRS_JSON = """\
[{"id": "a", "input": "It rains.", "top": "h0", "index": "e2", "relations": [
  {"label": "h1", "predicate": "_rain_v_1", "arguments": {"ARG0": "e2"},
   "lnk": {"from": 3, "to": 8}}],
  "constraints": [{"relation": "qeq", "high": "h0", "low": "h1"}],
  "variables": {"e2": {"type": "e", "properties": {"TENSE": "pres"}}}}]
"""

FILES = {
    ".dmrs": DMRS + DMRS.replace("dmrs a", "dmrs b"),
    ".dmrs.json": DMRS_JSON + DMRS_JSON.replace('"a"', '"b"'),
    ".mrs.json": MRS_JSON + MRS_JSON.replace('"a"', '"b"'),
    ".amr": AMR,
    ".conllu": CONLLU,
    ".eds": EDS,
    ".eds.json": EDS_JSON,
    ".mrp": MRP,
    ".sdp": SDP,
    ".xml": UCCA,
}

RELATIONS = """\
item:
  i-id :integer :key
  i-input :string

parse:
  parse-id :integer :key
  i-id :integer :key

preference:
  parse-id :integer :key
  result-id :integer

result:
  parse-id :integer :key
  result-id :integer
  mrs :string
"""


def mrs(noun="<0:4>", verb="<5:9>", predicate="_owl_n_1", quantifier=None):
    return (
        "[ LTOP: h0 INDEX: e2 [ e TENSE: pres ] RELS: < "
        f"[ udef_q{quantifier or noun} LBL: h4 ARG0: x3 RSTR: h5 BODY: h6 ] "
        f"[ {predicate}{noun} LBL: h7 ARG0: x3 ] "
        f"[ _hunt_v_1{verb} LBL: h1 ARG0: e2 ARG1: x3 ] > HCONS: < h0 qeq h1 h5 qeq h7 > ]"
    )


def make_profile(folder, items):
    """`items` maps an id to its text and its readings, of which the last is preferred."""
    tables = {"relations": RELATIONS, "item": "", "parse": "", "preference": "", "result": ""}
    for item, (text, *readings) in items.items():
        tables["item"] += f"{item}@{text}\n"
        tables["parse"] += f"9{item}@{item}\n"
        for number, reading in enumerate(readings):
            tables["preference"] += f"9{item}@{number}\n"
            tables["result"] += f"9{item}@{number}@{reading}\n"
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, text in tables.items():
        Path(folder, name).write_text(text, encoding="utf-8")
    return Path(folder)


def facts(graph):
    """All that a graph says, with nodes named by their content and edges the plain way round."""
    names = {
        node.id: (node.label, node.anchors, frozenset((k, str(v)) for k, v in node.properties))
        for node in graph.nodes
    }
    edges = Counter()
    for source, target, label, attributes, _ in graph.edges:
        if graph.framework == "amr" and (plain := trees.normal(label)):
            source, target, label = target, source, plain
        edges[names[source], label, names[target], attributes] += 1
    tops = [names[top] for top in graph.tops]
    return graph.id, graph.framework, Counter(names.values()), edges, tops
