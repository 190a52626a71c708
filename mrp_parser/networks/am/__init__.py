"""The heads of the AM parser."""
