"""The vault on disk, and the only code that writes to it. Internal."""
