"""One self-contained HTML file about the whole vault."""
