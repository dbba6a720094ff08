version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, intrange, lll, nilerr, revive, unconvert, unparam, usetesting, wastedassign]
  settings:
    lll:
      line-length: 140
      tab-width: 4
    staticcheck:
      checks: [all, -QF1005] # math.Pow(x, 3) keeps a formula readable
  exclusions:
    generated: strict
    rules:
      # A key's struct tag cannot be broken over lines.
      - path: src/formats/params/keys[a-z_]*\.go
        linters: [lll]
        source: '`[a-z]+:".*"`$'
      # avo is written to be imported with a dot, so that generators read as assembly.
      - path: kernels/generate/
        text: dot.imports
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
