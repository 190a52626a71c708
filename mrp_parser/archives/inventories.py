"""The inventory's files, which lie in the folder of the vocabulary."""

import json
from pathlib import Path

from mrp_parser.archives import migrations
from mrp_parser.decoders.inventory import Inventory

# The lexicons are large, and would make the rest hard to look at.
INVENTORY, LEXICONS = "inventory.json", "lexicons.json"


def write(inventory: Inventory, folder: Path) -> None:
    data = inventory.to_json()
    (folder / LEXICONS).write_text(json.dumps(data.pop("lexicons"), separators=(",", ":")))
    (folder / INVENTORY).write_text(json.dumps(data))


def read(folder: Path) -> Inventory | None:
    """None for the vocabulary of another kind of model."""
    if (folder / INVENTORY).exists() or (folder / LEXICONS).exists():
        data, lexicons = (
            json.loads((folder / name).read_bytes()) for name in (INVENTORY, LEXICONS)
        )
        return Inventory.from_json(data | {"lexicons": lexicons})
    if (old := folder / f"{migrations.INVENTORY_NAMESPACE}.txt").exists():
        return Inventory.from_json(migrations.inventory(json.loads(old.read_bytes())))
    return None
