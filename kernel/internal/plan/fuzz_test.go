package plan

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/jos-workstation/jos/kernel/internal/document"
)

// FuzzDocument checks that any text is either refused with a place and a next
// step, or is a document whose 2.0 form has the same art_ and whose plan is sound.
func FuzzDocument(f *testing.F) {
	examples, _ := filepath.Glob("../../../examples/*.jos")
	for _, path := range examples {
		source, _ := os.ReadFile(path)
		f.Add(source)
	}
	f.Add([]byte(`{"intent":["words",{"use":"a@^1","as":"x"},{"run":"true","shell":true,"needs":["step_1"]}],"limit":{"time":"1s"},"sig":{}}`))
	f.Add([]byte(`{"orchestration_contract":1,"meta":{"type":1},"guardrails":{"timeout_ms":5,"limit":{}},"files":[{"path":"x"}],"security":{"integrity_ref":0}}`))
	f.Add([]byte(`{"jos":{"version":"1.0.0","kind":"flow"},"meta":{"name":"a"},"execution":{"flow":[{"invoke":"b@1"}],"budget":{"max_duration":"1m"}}}`))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, source []byte) {
		doc, invalid := document.Parse(filepath.Join(dir, "doc.jos"), source)
		if invalid != nil {
			if problem := invalid.Problems[0]; problem.Line < 1 || problem.Hint == "" {
				t.Fatalf("%+v", problem)
			}
			return
		}
		if again, invalid := document.Parse(doc.Path, doc.Root.Canonical()); invalid == nil && again.Artifact != doc.Artifact {
			t.Fatalf("%s has another art_ when read again", doc.Root.Canonical())
		}
		doc.Dir = dir
		if p, _ := Build(doc, Options{}); p != nil && p.Sound() != nil {
			t.Fatalf("the plan of %s is not sound", source)
		}
	})
}
