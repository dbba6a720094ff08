package spool

import (
	"os"
	"slices"
	"testing"

	"galaxynet/src/testkit"
)

func TestListsThatShareAFileReadBackInOrder(t *testing.T) {
	file := &File{Folder: t.TempDir()}
	defer file.Close()
	lists := []*List[int64]{NewList[int64](file, 16), NewList[int64](file, 40)}
	var want []int64
	for value := range int64(23) {
		want = append(want, value)
		for _, list := range lists {
			testkit.Check(t, list.Append(value))
		}
	}
	for _, list := range lists {
		var got []int64
		for run, err := range list.All() {
			testkit.Check(t, err)
			got = append(got, run...)
		}
		if !slices.Equal(got, want) || list.Runs() < 2 {
			t.Errorf("%d runs hold %v", list.Runs(), got)
		}
	}
	if entries := testkit.Must(os.ReadDir(file.Folder)); len(entries) != 0 {
		t.Errorf("the folder shows %v", entries)
	}
}
