"""The participant's journey: trials, answers, quality rules and exports."""
