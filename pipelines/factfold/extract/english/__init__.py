"""The built-in extractor. All that Factfold knows of English grammar is here."""
