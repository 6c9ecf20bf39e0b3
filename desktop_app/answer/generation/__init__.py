"""Answer generation with the chat model: prompt, generator and cache."""
