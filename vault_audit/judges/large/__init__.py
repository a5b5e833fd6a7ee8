"""A large model as the judge: one request, one rubric and one validation for Claude, programs and MCP."""
