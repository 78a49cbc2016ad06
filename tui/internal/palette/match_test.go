package palette

import (
	"strings"
	"testing"
)

func TestCloserMatchesScoreMore(t *testing.T) {
	best := int(^uint(0) >> 1)
	for _, entry := range [][2]string{{"run", ""}, {"run with", ""}, {"dry run", ""}, {"prune", ""}, {"meter", "of a run"}, {"round", ""}, {"rescue plan", ""}, {"urn", ""}} {
		points := score([]string{"run"}, entry[0], entry[1])
		if points >= best {
			t.Errorf("%q scores %d, after one with %d", entry, points, best)
		}
		best = points
	}
	if best != 0 {
		t.Errorf("letters out of order score %d", best)
	}
}

func TestEveryWordMustMatch(t *testing.T) {
	for query, matches := range map[string]bool{"failed release": true, "release done": false, "世 rel": true, "": true} {
		if got := score(strings.Fields(query), "release 世界", "run failed") > 0; got != matches {
			t.Errorf("%q matches: %v", query, got)
		}
	}
}
