- id: opgen-check
  name: opgen check
  description: Report every mistake in the op spec.
  entry: opgen check
  language: python
  always_run: true  # a `files` pattern would skip a commit that only deletes
  pass_filenames: false

- id: opgen-generate
  name: opgen generate
  description: Bring the generated code up to date.
  entry: opgen generate
  language: python
  always_run: true
  pass_filenames: false

- id: opgen-generate-check
  name: opgen generate --check
  description: Fail if the generated code is out of date.
  entry: opgen generate --check
  language: python
  always_run: true
  pass_filenames: false
