"""Exact answers from tables, without a language model. docs/tables.md describes the stages.

`question.is_table_question` is cheap. The other modules import numpy and pyarrow, so import them lazily.
"""
