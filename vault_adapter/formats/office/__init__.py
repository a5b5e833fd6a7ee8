"""Word files, spreadsheets and slides."""
