"""From a network's scores to skeletons."""
