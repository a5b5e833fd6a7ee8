"""Parse and Emit rules for links: text in, text out. Internal."""
