package work

import (
	"slices"
	"testing"

	"github.com/jos-workstation/jos/tui/internal/form"
)

func TestEachAnswerIsOneArgumentInItsOwnPlace(t *testing.T) {
	verb := Verb{Words: []string{"verb"}, Fields: []Field{
		{Question: form.Question{Name: "file"}, Path: true}, {Question: form.Question{Name: "text"}}, {Question: form.Question{Name: "why"}, Flag: true},
	}}
	for _, c := range []struct {
		file, text, why string
		want            []string
	}{
		{"--help", "a; $(b)", "--json -x", []string{"verb", "--why=--json -x", "--", "--help", "a; $(b)"}},
		{"~/out", "~/out", "", []string{"verb", "--", "/home/ada/out", "~/out"}},
		{"~out", "", "", []string{"verb", "--", "~out"}},
		{"", "text", "", nil},
	} {
		filled, err := verb.filled(map[string]string{"file": c.file, "text": c.text, "why": c.why}, "/home/ada")
		if (err != nil) != (c.want == nil) || err == nil && !slices.Equal(filled.args(), c.want) {
			t.Errorf("%+v gives %q, %v", c, filled.args(), err)
		}
	}
}
