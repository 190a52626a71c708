"""The inventory's files, which lie in the folder of the vocabulary."""

import json
from pathlib import Path

from mrp_parser.archives import migrations
from mrp_parser.decoders.inventory import Inventory

# The lexicons and the grammar are large, and would make the rest hard to look at.
INVENTORY, LEXICONS, GRAMMAR = "inventory.json", "lexicons.json", "grammar.json"


def write(inventory: Inventory, folder: Path) -> None:
    data = inventory.to_json()
    (folder / LEXICONS).write_text(json.dumps(data.pop("lexicons"), separators=(",", ":")))
    if "grammar" in data:
        (folder / GRAMMAR).write_text(json.dumps(data.pop("grammar"), separators=(",", ":")))
    (folder / INVENTORY).write_text(json.dumps(data))


def read(folder: Path) -> Inventory | None:
    """None for the vocabulary of another kind of model."""
    if (folder / INVENTORY).exists() or (folder / LEXICONS).exists():
        data, lexicons = (
            json.loads((folder / name).read_bytes()) for name in (INVENTORY, LEXICONS)
        )
        if (folder / GRAMMAR).exists():
            data["grammar"] = json.loads((folder / GRAMMAR).read_bytes())
        return Inventory.from_json(data | {"lexicons": lexicons})
    if (old := folder / f"{migrations.INVENTORY_NAMESPACE}.txt").exists():
        return Inventory.from_json(migrations.inventory(json.loads(old.read_bytes())))
    return None
