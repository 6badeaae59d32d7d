"""The ways in which participants reach a study and are paid. `base.Recruiter` is the interface."""
