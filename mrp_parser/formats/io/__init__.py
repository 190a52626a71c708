"""What every format stands on: files, their records, and going on past bad items."""
