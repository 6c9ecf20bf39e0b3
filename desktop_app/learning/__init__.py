"""Local usage feedback, statistics, search evaluation and embedder fine-tuning."""

from desktop_app.learning.evaluation import Configuration, Evaluation, Score
from desktop_app.learning.learner import Learning
from desktop_app.learning.stats import Day, Latency, Stats
from desktop_app.learning.tuning import Tuning

__all__ = ["Configuration", "Day", "Evaluation", "Latency", "Learning", "Score", "Stats", "Tuning"]
