"""Collection to index: readers, the tokenizer, image encoders and the two stores."""
