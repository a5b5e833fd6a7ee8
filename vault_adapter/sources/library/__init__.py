"""The works that a bibliography or Zotero lists, and the way from each to its files."""
