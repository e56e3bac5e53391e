"""Reads the phrase that fills a slot. A reader takes words and a position, and returns a phrase or None."""

from factfold.extract.english.phrases import actions, kinds, names, nouns

READERS = nouns.READERS | kinds.READERS | names.READERS | actions.READERS
