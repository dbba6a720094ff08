version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, intrange, nilerr, revive, unconvert, unparam, usetesting, wastedassign]
  settings:
    staticcheck:
      checks: [all, -QF1005] # math.Pow(x, 3) keeps a formula readable
  exclusions:
    rules:
      # avo is written to be imported with a dot, so that generators read as assembly.
      - path: kernels/generate/
        text: dot.imports
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
