"""Work with an assistant: have it judge claims, and find evidence for it."""
