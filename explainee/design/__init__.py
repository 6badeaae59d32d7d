"""A study as data: its conditions, questions and stages, and who sees what and when."""

from explainee.design.orders import condition_orders, order_name
from explainee.design.trials import Role, Slot, plan_trials

__all__ = ["Role", "Slot", "condition_orders", "order_name", "plan_trials"]
