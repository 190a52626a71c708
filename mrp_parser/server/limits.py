"""What one request may ask, and how many may wait. docs/server.md states these."""

from typing import NamedTuple


class Limits(NamedTuple):
    sentence_characters: int = 2_000
    results: int = 20  # a request for more gets this many
    document_bytes: int = 500_000
    document_sentences: int = 5_000
    upload_seconds: float = 30
    requests: int = 64  # that wait or are being parsed
