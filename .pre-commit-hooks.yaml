- id: inforce-check
  name: inforce check
  description: Finds faults in the rule files of coding agents
  entry: inforce check
  language: rust
  pass_filenames: false
  always_run: true
