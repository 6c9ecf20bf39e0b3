"""The Ask page: conversations, answers and their citations."""
