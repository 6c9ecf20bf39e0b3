"""Splits a question into its scope, its asking words and the type of answer that it expects."""
