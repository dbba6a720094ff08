module galaxynet

go 1.26.0

require (
	github.com/agnivade/levenshtein v1.2.2
	github.com/klauspost/compress v1.21.0
	golang.org/x/sys v0.51.0
	golang.org/x/text v0.45.0
	gonum.org/v1/gonum v0.18.0
	pgregory.net/rapid v1.3.0
)
