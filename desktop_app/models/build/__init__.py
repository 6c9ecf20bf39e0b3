"""Model conversion and fine-tuning. Only this package imports torch."""
