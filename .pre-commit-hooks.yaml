- id: citewatch
  name: citewatch
  description: Check the pages being committed, and those that cite a source being committed, against their sources.
  entry: citewatch audit --judge none --no-write --files
  language: python
  # One process reads the vault once, and uses every core itself.
  require_serial: true
  # A commit may only delete a source.
  always_run: true
- id: citewatch-system
  name: citewatch
  description: The same, with the citewatch that is already on the PATH.
  entry: citewatch audit --judge none --no-write --files
  language: system
  require_serial: true
  always_run: true
