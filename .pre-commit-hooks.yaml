- id: inforce-check
  name: inforce check
  description: Finds faults in the rule files of coding agents
  entry: inforce check
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
- id: inforce-verify
  name: inforce verify
  description: Refuses a commit that adds a line which a rule forbids
  entry: inforce verify --staged
  # pre-commit hides what a passing hook prints, which may be a warning or that nothing was judged.
  verbose: true
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
