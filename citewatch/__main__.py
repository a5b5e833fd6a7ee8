"""`python -m citewatch`, which is how services and the tray start it."""

from citewatch.cli.main import main

if __name__ == "__main__":
    main()
