"""Names with a fixed meaning in a store."""

DEFAULT_TENANT = "default"
COHORT_SUBJECT = "*"
MEMORY_TAG = "factfold-memory"
# The predicate of what an agent concluded. It stands apart, so that it never replaces or confirms a user's words.
CONCLUSION = "agent_conclusion"
# What `init` writes where only the user knows the setting.
PLACEHOLDER = "FILL_IN"

NOTE = "note"
INSTRUCTION = "standing_instruction"
# The object of an ending or a request that is about every value.
ANY_VALUE = "*"
