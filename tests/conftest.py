import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def mrp_data():
    """The folder of real corpora."""
    if "MRP_DATA" not in os.environ:
        pytest.skip("MRP_DATA does not name a folder of corpora")
    return Path(os.environ["MRP_DATA"])
