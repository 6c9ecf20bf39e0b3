"""The kinds of answer. Each is a function of the type `protocol.Operation`, listed in `registry.py`."""
