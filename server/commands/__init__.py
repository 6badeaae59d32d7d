"""One module a subcommand, each with a click `command`. Heavy imports go inside it, so --help is quick."""
