"""`python -m notebook_core` is the `research-notebook` command."""

from notebook_core.cli.app import main

if __name__ == "__main__":
    main()
