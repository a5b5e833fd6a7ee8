"""What the Obsidian plugin gets beyond the protocol. obsidian-plugin/src/server/protocol.ts has the types."""
