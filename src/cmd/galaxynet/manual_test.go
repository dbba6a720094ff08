package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"galaxynet/src/testkit"
)

const repository = "../../../"

var (
	codeBlock    = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	link         = regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchors = regexp.MustCompile(`[^\w -]`)
)

// blocksOf returns a page's blocks of code in one language.
func blocksOf(page, language string) (blocks []string) {
	for _, match := range codeBlock.FindAllStringSubmatch(page, -1) {
		if match[1] == language {
			blocks = append(blocks, match[2])
		}
	}
	return blocks
}

func proseOf(path string) string { return codeBlock.ReplaceAllString(testkit.Text(path), "") }

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(path string) (anchors []string) {
	for _, match := range heading.FindAllStringSubmatch(proseOf(path), -1) {
		words := notInAnchors.ReplaceAllString(strings.ToLower(match[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestTheManualsLinksResolve(t *testing.T) {
	const readme = repository + "README.md"
	pages := testkit.Must(filepath.Glob(repository + "docs/*.md"))
	for _, page := range pages {
		if !strings.Contains(proseOf(readme), "(docs/"+filepath.Base(page)+")") {
			t.Errorf("the README does not list %s", page)
		}
	}
	for _, page := range append(pages, readme) {
		for _, match := range link.FindAllStringSubmatch(proseOf(page), -1) {
			file, anchor := match[1], match[2]
			if strings.Contains(file, "://") {
				continue
			}
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchorsOf(target), anchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}

// shortcuts are the keys that make a command's examples quick.
var shortcuts = map[string][]string{
	"fit":     {"TrainEpochs=20", fewLabels, "GradientSteps=2", allCores},
	"cluster": {"ClusterStatistics=xi_r", allCores},
}

// runExamples runs the commands of a page, and returns what they printed.
func runExamples(t *testing.T, page string) string {
	t.Helper()
	script := strings.Join(blocksOf(page, "sh"), "")
	script = strings.NewReplacer("\\\n", "", "'", "").Replace(script)
	var printed strings.Builder
	for line := range strings.Lines(script) {
		if rest, ours := strings.CutPrefix(line, "bin/galaxynet "); ours {
			arguments := strings.Fields(rest)
			printed.WriteString(galaxynet(t, 1, append(arguments, shortcuts[arguments[0]]...)...))
		}
	}
	return printed.String()
}

// checkQuoted fails unless both a page and the program have these words.
func checkQuoted(t *testing.T, page, printed string, quotations ...string) {
	t.Helper()
	for _, words := range quotations {
		if !strings.Contains(page, words) || !strings.Contains(printed, words) {
			t.Errorf("the page and the output should both have %q:\n%s", words, printed)
		}
	}
}

// checkNamedFiles fails unless a page names these files of a folder, and they exist.
func checkNamedFiles(t *testing.T, page, folder string, names ...string) {
	t.Helper()
	for _, name := range names {
		if !strings.Contains(page, name) || len(digests(folder+name+"*")) == 0 {
			t.Errorf("%s should be both named and written", name)
		}
	}
}

// tutorial is read by a test's first process too, so that go test repeats the test when the page changes.
func tutorial() (withMock, withOwnData string) {
	withMock, withOwnData, _ = strings.Cut(testkit.Text(repository+"docs/tutorial.md"), "Your own trees and data\n")
	return withMock, withOwnData
}

func TestTheTutorialRunsOnItsMock(t *testing.T) {
	page, _ := tutorial()
	if testkit.RanApart(t) {
		return
	}
	t.Chdir(t.TempDir())
	checkQuoted(t, page, runExamples(t, page), blocksOf(page, "text")[0], "114 cells; 0 observed points lie in no bin",
		"Did the fit work? Yes.", "21037 galaxies, complete and valid")
	checkNamedFiles(t, page, "output/tutorial/", "supervised.json", "model.json", "galaxies.z0.100.h5", "report.html", "overview",
		"fig16-stellar-mass")
}

func TestTheExamplesForOwnDataRunOnTheRealBox(t *testing.T) {
	_, page := tutorial()
	readme := testkit.Text(repository + "README.md")
	if testkit.RanApart(t) {
		return
	}
	files := map[string]string{
		"own.param":            blocksOf(page, "ini")[0],
		"example.dat":          blocksOf(page, "text")[0],
		"trees/tree_0_0_0.dat": testkit.Text(testkit.Data(t, "box/trees/tree_0_0_0.dat.gz")),
	}
	for _, name := range []string{"smf.dat", "fq.dat", "ssfr.dat", "csfrd.dat", "wp.dat"} {
		files[name] = testkit.Text(testkit.Data(t, "observations/"+name))
	}
	t.Chdir(t.TempDir())
	testkit.Check(t, os.Mkdir("trees", 0o700))
	for path, text := range files {
		testkit.Check(t, os.WriteFile(path, []byte(text), 0o600))
	}

	checkQuoted(t, page, runExamples(t, page), "Read 1850 trees of 82786 haloes", "No file states OmegaBaryon",
		"196 cells; 26 cells dropped below the box's completeness", "These keys outweigh the errors in the files")
	galaxynet(t, 1, "loss", "TreefileName=trees/tree_*.dat", "SMFfileName=example.dat", "ModelName=example")

	runExamples(t, readme)
	checkNamedFiles(t, readme, results, "model.json", "galaxies.z0.000.h5", "cluster.csv", "report.html")
}
