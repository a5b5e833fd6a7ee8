"""The language server: `citewatch lsp`. It checks the text in an editor, which makes the edits."""
