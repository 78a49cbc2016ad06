package kernel_test

import (
	"strings"
	"testing"

	"github.com/jos-workstation/jos/kernel"
)

// BenchmarkChain is for profiling; `task bench` compares whole commands with their peers.
func BenchmarkChain(b *testing.B) {
	p := newProject(b)
	plan := p.load(flow(`"a":{`+passes+`}`, `"steps":[`+strings.Repeat(`"a",`, 199)+`"a"]`), kernel.PlanOptions{})
	for b.Loop() {
		execution, err := kernel.Start(plan, p.options)
		if err == nil {
			_, err = execution.Wait()
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
