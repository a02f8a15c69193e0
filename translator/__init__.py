"""Caption to translation: N-best lists, pivots, features, tuning and evaluation."""
