"""Train several configs on the same data, and compare them. `mrp-parser study` is its command."""
