package main

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"galaxynet/src/commands/report"
	"galaxynet/src/formats/figure"
	"galaxynet/src/testkit"
)

const hostileName = `<img src=x onerror=alert(1)>&"`

// view is what a browser makes of the report.
type view struct {
	Title, Text          string
	Headings, Links      []string
	Pictures, Undecoded  int
	Requests, WidthAbove int
}

// inspector holds the report in a frame of a phone's width, and writes a view of it.
const inspector = `<iframe src="report.html" style="width: 420px" onload="
const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
document.querySelector('pre').textContent = JSON.stringify({
	Title: page.title, Text: page.body.textContent, Headings: all('h2').map(h => h.textContent),
	Links: all('figcaption a').map(a => decodeURIComponent(a.pathname)), Pictures: page.images.length,
	Undecoded: all('img').filter(i => !i.naturalWidth).length, Requests: this.contentWindow.performance.getEntriesByType('resource').length,
	WidthAbove: page.documentElement.scrollWidth - page.documentElement.clientWidth})"></iframe><pre></pre>`

func browse(t *testing.T, folder string) (v view) {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("there is no chromium on the PATH to open the report in")
	}
	testkit.Check(t, os.WriteFile(filepath.Join(folder, "inspector.html"), []byte(inspector), 0o600))
	server := httptest.NewServer(http.FileServer(http.Dir(folder)))
	defer server.Close()
	flags := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run " +
		"--disable-background-networking --disable-component-update --disable-sync --dump-dom")
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // without which it refuses to run as root
	}
	deadline, cancel := context.WithTimeout(t.Context(), testkit.Patience)
	defer cancel()
	flags = append(flags, "--user-data-dir="+t.TempDir(), server.URL+"/inspector.html")
	dom, err := exec.CommandContext(deadline, chromium, flags...).Output()
	testkit.Check(t, err)
	written := regexp.MustCompile(`(?s).*<pre>|</pre>.*`).ReplaceAllString(string(dom), "")
	testkit.Check(t, json.Unmarshal([]byte(html.UnescapeString(written)), &v))
	return v
}

func TestReportOfTheWholeChain(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=30", "OutputRedshifts=0.1,1,3,12")
	folder := filepath.Join("output", hostileName)
	galaxynet(t, 1, append([]string{"paper", mockKeys, "ModelName=" + hostileName}, smallChain...)...)
	r := decoded[report.Results](t, folder+"/report.json")
	fit := readSummary(t, folder+"/fit.json")
	if r.Absent != nil || !strings.Contains(r.Verdict, fmt.Sprintf("The loss is %.1f in %d cells", fit.Loss.Total, fit.Cells)) {
		t.Errorf("%+v", r)
	}
	if gaps := testkit.Text(folder + "/fig21-active-and-passive.csv"); !strings.Contains(gaps, `"z = 1, 13 to 13.5",gap`) {
		t.Error("an empty mass bin has no labelled gap")
	}

	v := browse(t, folder)
	if v.Title != "GalaxyNet: "+hostileName || v.Pictures != len(r.Figures) ||
		v.Undecoded+v.Requests+v.WidthAbove != 0 || len(v.Links) != 3*v.Pictures ||
		!slices.Equal(v.Headings[:3], []string{"Did the fit work?", "Where does it miss?", "Over what range can it be trusted?"}) {
		v.Text = ""
		t.Errorf("%+v", v)
	}
	for _, link := range v.Links {
		if info, err := os.Stat(folder + link); err != nil || info.Size() < 100 {
			t.Errorf("%s is missing or empty", link)
		}
	}
	wanted := []string{"Table 5.", "Table 6.", "11.97 ± 0.03", "0.71 ± 0.09", "Synthetic haloes", "too few galaxies", "SwarmSteps"}
	for number := range 21 {
		wanted = append(wanted, fmt.Sprintf("Figure %d.", number+1))
	}
	for _, words := range wanted {
		if !strings.Contains(v.Text, words) {
			t.Errorf("the page lacks %q", words)
		}
	}
}

func TestReportOfPartialFolders(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	const header = "statistic,z,log_mass,rp,observed,sigma,model\n"
	picture := string(testkit.Must(figure.Figure{Panels: []figure.Panel{{Title: "corner"}}}.PNG()))
	for name, c := range map[string]struct {
		files   map[string]string
		refused bool
		words   []string
	}{
		"nothing": {nil, true, []string{"run `galaxynet fit`"}},
		"a bad number": {
			map[string]string{"fit.csv": header + "smf,0,9,,-2,0.1,-2\nsmf,0,10,,x,0.1,-2\n"}, true,
			[]string{"fit.csv", "line 3", "observed"},
		},
		"half a file": {map[string]string{"populate.json": `{"snapshots": [`}, true, []string{"populate.json", "galaxynet populate"}},
		"a good fit": {
			map[string]string{"fit.csv": header + "smf,0,9,,-2,0.1,-2.1\n" + strings.Repeat("fq,1,10,,0.5,0.1,0.5\n", 9)}, false,
			[]string{"Yes. The loss is 1.0 in 10 cells", "0 miss by more than 2σ", "Figure 1: run galaxynet importance"},
		},
		"one that does not predict": {
			map[string]string{"fit.csv": header + "smf,0,9,,-2,0.1,-2.1\n", "fit.json": `{"held_out_loss": {"total": 9, "smf": 9}}`}, false,
			[]string{"Partly.", "held out of the fit score 9.00"},
		},
		"a miss": {
			map[string]string{"fit.csv": header + "smf,0,9,,-2,0.1,-2\nwp,0.1,10.1,2,100,10,60\n"}, false,
			[]string{"No. The loss is 16.0", "projected correlation at z = 0.1, log stellar mass 10.1, rp = 2 Mpc: 4.0σ too low"},
		},
		"an infinite loss": {map[string]string{"loss.csv": header + "smf,0,9,,-2,0.1,+Inf\n"}, false, []string{"loss scored is poor"}},
		"inference": {
			map[string]string{"infer.json": `{"verdict": "<b>calibrated"}`, "infer-corner.png": picture}, false,
			[]string{"&lt;b&gt;calibrated", `href="./infer-corner.pdf"`, "data:image/png"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			testkit.Check(t, os.MkdirAll(results, 0o700))
			for file, text := range c.files {
				testkit.Check(t, os.WriteFile(results+file, []byte(text), 0o600))
			}
			ranks := 1
			if name == "nothing" || name == "inference" {
				ranks = 2
			}
			output, err := testkit.Launch(t, ranks, "report")
			if (err != nil) != c.refused {
				t.Fatal(err, output)
			} else if err == nil {
				output = testkit.Text(results + "report.html")
			}
			for _, words := range c.words {
				if !strings.Contains(output, words) {
					t.Errorf("no %q in %.3000s", words, output)
				}
			}
		})
	}
}
