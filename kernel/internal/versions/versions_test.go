package versions

import (
	"strings"
	"testing"
)

func TestRanges(t *testing.T) {
	all := strings.Fields("0.0.3 0.0.4 0.2.3 0.3.0 1.2.0 1.2.3-rc.1 1.2.3 1.10.0 2.0.0")
	for text, want := range map[string]string{
		"1.2.3": "1.2.3", "=v1.2.3": "1.2.3", "1.2": "1.2.0 1.2.3", "1.x": "1.2.0 1.2.3 1.10.0",
		"^1.2.3": "1.2.3 1.10.0", "^0.2.1": "0.2.3", "^0.0.3": "0.0.3", "^0": "0.0.3 0.0.4 0.2.3 0.3.0",
		"~1.2.1": "1.2.3", "~1": "1.2.0 1.2.3 1.10.0", "^1.2.3-rc.0": "1.2.3-rc.1 1.2.3 1.10.0",
		">1.2": "1.10.0 2.0.0", "<=0.2": "0.0.3 0.0.4 0.2.3", ">= 1.2.3 < 2": "1.2.3 1.10.0", ">=1.2.3<2": "1.2.3 1.10.0",
		"0.3 - 1.2": "0.3.0 1.2.0 1.2.3", "0.0.3||2": "0.0.3 2.0.0", "*": strings.Join(all, " "),
	} {
		r, err := Parse(text)
		var taken []string
		for _, version := range append(all, "") {
			if r.Takes(version) {
				taken = append(taken, version)
			}
		}
		if got := strings.Join(taken, " "); err != nil || got != want+map[bool]string{true: " "}[text == "*"] {
			t.Errorf("%s takes %q (%v), want %q", text, got, err, want)
		}
	}
	for _, text := range []string{"latest", "1.2.3.4", ">=", "^^1", "1..2"} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%s was read as a range", text)
		}
	}
}
