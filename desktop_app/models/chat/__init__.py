"""The chat model: llama.cpp in a worker process, and its client."""
