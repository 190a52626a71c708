"""`make bench`: the parser's speed beside its bare encoder's, its scaling and its start-up."""
