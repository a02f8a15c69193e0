"""What is learned from the text of a collection: tokens, word weights and n-gram models."""
