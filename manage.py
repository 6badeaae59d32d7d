#!/usr/bin/env python
"""Django's own commands, for developers: ./run python manage.py makemigrations."""

from django.core.management import execute_from_command_line

from server.installation import set_up_django

if __name__ == "__main__":
    set_up_django()
    execute_from_command_line()
