"""Language models behind one interface: providers, the embedded engine and the budget.

Importing this is cheap. The SDKs and the engine load when a model is opened.
"""

from solidcoder.models.budget import Budget
from solidcoder.models.keywords import ModelKeywords, chosen_budget, chosen_models
from solidcoder.models.model import Model, Reply
from solidcoder.models.opening import open_model
from solidcoder.models.options import ModelOptions
from solidcoder.models.readiness import Readiness, check_model

__all__ = [
    "Budget",
    "Model",
    "ModelKeywords",
    "ModelOptions",
    "Readiness",
    "Reply",
    "check_model",
    "chosen_budget",
    "chosen_models",
    "open_model",
]
