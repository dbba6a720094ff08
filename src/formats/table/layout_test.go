package table

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"galaxynet/src/testkit"
)

// streamed reads the columns x and y as a large table, and headerless ones by their place.
func streamed(path string) (rows [][]float64, err error) {
	t, err := OpenNumbers(path, "x", "y")
	if err != nil {
		return nil, err
	}
	x, y := t.Column("x"), t.Column("y")
	parse := func(s *Scanner, row *[]float64) { *row = []float64{s.Float(&x), s.Float(&y)} }
	err = Read(t, Range{To: t.Size}, 1, parse, func(b *Batch[[]float64]) error {
		rows = append(rows, b.Rows...)
		return nil
	})
	return rows, err
}

func TestBothReadersFollowOneSetOfRules(t *testing.T) {
	const want = "[[1.5 -2] [3 4]]"
	for name, text := range map[string]string{
		"units":                 "x y\nMpc/h km/s\n1.5 -2\n3 4\n",
		"strange units":         "x,y\nfurlongs,stone\n1.5,-2\n3,4\n",
		"commented units":       "# x y\n# [Mpc] [K]\n1.5 -2\n3 4\n",
		"title and blank cells": "My points;\n;\nx;y\n;\n1.5;-2\n3;4\n",
		"title without header":  "Some points\n1.5 -2\n3 4\n",
		"remarks":               "x y\n1.5 -2 # the first, by far\n# another\n3 4\n",
		"numbered columns":      "0,1\n1.5,-2\n3,4\n",
		"index":                 ",x,y\n0,1.5,-2\n1,3,4\n",
		"quotes":                "\"name\",\"x\",\"y\"\n\"a \"\"b\"\", c\",\"1.5\",-2\n\"\",3,4\n",
		"quotes and spaces":     "name x y\n\"NGC 1\"  1.5 -2\n\"\" 3 4\n",
		"a stray quote":         "name,x,y\ndisc of 5\",1.5,-2\nbar,3,4\n",
		"a semicolon in a name": "name,x,y\na,1.5,-2\nb;c,3,4\n",
		"closing commas":        "x,y,\n1.5,-2,\n3,4,\n",
	} {
		path := testkit.Write(t, "table", text)
		if rows, err := streamed(path); err != nil || fmt.Sprint(rows) != want {
			t.Errorf("%s, streamed: %v, %v", name, rows, err)
		}
		if s, err := ReadSheet(path); err != nil || fmt.Sprint(s.Rows) != want {
			t.Errorf("%s, whole: %v, %v", name, s, err)
		}
	}
}

func TestTablesWithoutAHeader(t *testing.T) {
	for _, text := range []string{"1.5 -2.5\t\n", "1.5,-2.5,\n", "Run 3 of 2026\n1.5 -2.5\n"} {
		if rows, err := streamed(testkit.Write(t, "table", text)); err != nil || fmt.Sprint(rows) != "[[1.5 -2.5]]" {
			t.Errorf("%q: %v, %v", text, rows, err)
		}
	}
	for text, words := range map[string]string{
		"0 1\n2 3\n":   "line 1 may number the columns",
		"a,b,c\n1,2\n": "the header has 3 names",
		"1,5 2,5\n":    "with decimal points",
		"1 2 3\n":      "be just the numbers x y",
		"no numbers\n": "no row of numbers",
	} {
		_, err := streamed(testkit.Write(t, "table", text))
		testkit.Refused(t, err, words)
	}
}

func FuzzRowsHaveOneWidth(f *testing.F) {
	f.Add("title\nname,x,y\n-,Mpc,Mpc\n\"a, b\",1.5,-2 # remark\n\"\";3;4;\n")
	f.Add("# x y\n2\n1\t\"2\" \n")
	path := filepath.Join(f.TempDir(), "table")
	f.Fuzz(func(t *testing.T, text string) {
		testkit.Check(t, os.WriteFile(path, []byte(text), 0o600))
		if _, err := streamed(path); err != nil {
			testkit.Refused(t, err, path)
		}
		s, err := ReadSheet(path)
		if err != nil {
			testkit.Refused(t, err, path)
			return
		}
		for _, row := range s.Rows {
			if len(row) != s.Width() || s.Names != nil && len(s.Names) != len(row) {
				t.Fatalf("the names %q have the row %v", s.Names, row)
			}
		}
	})
}
