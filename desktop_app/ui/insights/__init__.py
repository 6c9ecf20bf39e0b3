"""The Insights page: usage statistics, evaluation and fine-tuning."""
