version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - forbidigo
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - revive
    - testifylint
    - thelper
    - unconvert
    - unparam
    - usetesting
  settings:
    forbidigo:
      forbid:
        - pattern: ^sync\.Pool$
          msg: use scratch.Pool, or scratch.Slices for a slice
        - pattern: ^testing\.AllocsPerRun$
          msg: its count is random under the race detector; use heaptest.Allocations
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
    - goimports
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
