"""Who sees what and when, as pure functions of a seed."""

from explainee.design.orders import condition_orders, order_name
from explainee.design.trials import Slot, plan_trials

__all__ = ["Slot", "condition_orders", "order_name", "plan_trials"]
