"""Which words of a parallel text translate each other. The phrase-based model and the memory both learn from it."""
