- id: solidcoder-review
  name: solidcoder review
  description: Run Python code before and after the commit, and show what behaves differently.
  entry: solidcoder review --against HEAD --seconds 30
  language: python
  types: [python]
  pass_filenames: false
  require_serial: true
  stages: [pre-commit]
