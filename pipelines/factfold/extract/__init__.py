"""Messages to statements: text patterns, or a language model."""
