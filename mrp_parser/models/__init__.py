"""The registered model, and the metric that selects it."""
