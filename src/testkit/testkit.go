// Package testkit holds what the tests of several packages need.
package testkit

import (
	"bytes"
	"compress/gzip"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"galaxynet/kernels"
	"galaxynet/src/formats/params"
	"galaxynet/src/formats/textfile"
)

const dataVariable = "GALAXYNET_DATA"

// Data is the path of a file of reference data. Without GALAXYNET_DATA it skips the test.
func Data(t testing.TB, name string) string {
	t.Helper()
	folder := os.Getenv(dataVariable)
	if folder == "" {
		t.Skip("GALAXYNET_DATA does not name the folder of reference data") // `make test` counts these words
	}
	return filepath.Join(folder, name)
}

// Observations names the five published files.
func Observations(t testing.TB) params.Observations {
	t.Helper()
	path := func(name string) string { return Data(t, "observations/"+name+".dat") }
	return params.Observations{
		SMFfileName: path("smf"), FQfileName: path("fq"), SSFRfileName: path("ssfr"), CSFRDfileName: path("csfrd"), WPfileName: path("wp"),
	}
}

// Check stops the test at an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must returns a value, and panics at an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Near fails unless got lies within tolerance of want, which NaN never does.
func Near(t testing.TB, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s: got %.8g, want %.8g within %.2g", name, got, want, tolerance)
	}
}

// Refused fails unless there is an error that holds all the words.
func Refused(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("want an error with %q, got: %v", word, err)
		}
	}
}

// Write makes a file in a new folder.
func Write(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	Check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// Text is a file's text.
func Text(path string) string {
	reader := Must(textfile.Open(path))
	defer reader.Close()
	return string(Must(io.ReadAll(reader)))
}

// Table reads the rows of numbers in a text file.
func Table(path string) (rows [][]float64) {
	for line := range strings.Lines(Text(path)) {
		if !strings.HasPrefix(line, "#") {
			var row []float64
			for _, field := range strings.Fields(line) {
				row = append(row, Must(strconv.ParseFloat(field, 64)))
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// Gzip compresses a text.
func Gzip(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	Must(writer.Write([]byte(text)))
	Must(0, writer.Close())
	return packed.String()
}

// Resaved is a text as different people and programs would save it.
func Resaved(text string) map[string]string {
	return map[string]string{
		"CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "CR": strings.ReplaceAll(text, "\n", "\r"),
		"blank rows": "\n" + strings.ReplaceAll(text, "\n", "\n \n"), "no last line end": strings.TrimSuffix(text, "\n"),
		"tabs": strings.ReplaceAll(text, " ", "\t"), "byte order mark": "\ufeff" + text, "gzip": Gzip(text),
		"UTF-16": Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)),
	}
}

// ResavedTable adds the ways in which a table may differ.
func ResavedTable(text string) map[string]string {
	forms := Resaved(text)
	forms["commas"] = strings.ReplaceAll(text, " ", ",")
	forms["semicolons"] = strings.ReplaceAll(text, " ", ";")
	forms["capitals"] = strings.ToUpper(text)
	forms["small letters"] = strings.ToLower(text)
	forms["title"] = "Run 3 of 2026\n\n" + text
	return forms
}

// OnEveryKernel runs a test with each instruction set that this processor has.
func OnEveryKernel(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	for _, name := range kernels.Available() {
		Check(t, kernels.Use(name))
		t.Run(name, test)
	}
	Check(t, kernels.Use("auto"))
}
