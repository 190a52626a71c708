"""A parser behind HTTP: the DELPH-IN web API, documents, and a page to try it on."""
