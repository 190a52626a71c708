"""From files and text to graphs. Only `parser` loads torch."""
