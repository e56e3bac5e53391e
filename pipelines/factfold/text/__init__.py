"""Text as writers and readers both need it: words, embeddings and masks."""
