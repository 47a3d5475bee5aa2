"""`python -m edgetab` is the `edgetab` command."""

from edgetab.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
