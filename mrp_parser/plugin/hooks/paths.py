"""Local files, which AllenNLP would look up through `cached_path`."""

import os


def local_path(url_or_path: str | os.PathLike[str], extract_archive: bool) -> str | None:
    """None if it takes `cached_path`, which is slow to import, to download or unpack the file."""
    if extract_archive or "://" in str(url_or_path):
        return None
    path = os.path.expanduser(url_or_path)
    if not os.path.exists(path):
        raise FileNotFoundError(f"file {path} not found")
    return path
