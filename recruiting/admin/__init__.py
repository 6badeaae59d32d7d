from recruiting.admin import lifecycle, pay, recruiting, review  # noqa: F401
