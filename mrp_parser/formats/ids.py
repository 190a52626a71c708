"""The ids that the MRP shared tasks gave to sentences that several treebanks annotate.

>>> shared_task_id("nw.wsj_0001.2"), shared_task_id("lpp_1943.2"), shared_task_id("mine")
('20001002', '100020', 'mine')
"""

import re


def shared_task_id(name: str) -> str:
    if match := re.fullmatch(r"(?:nw\.)?wsj_([0-9]{4})\.([0-9]{1,3})", name):
        return f"2{match[1]}{match[2]:0>3}"
    if match := re.fullmatch(r"lpp_1943\.([0-9]{1,4})", name):
        return f"1{match[1]:0>4}0"
    return name
