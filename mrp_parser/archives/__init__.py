"""Reading and checking the files of a model, and the model that comes with the package."""
