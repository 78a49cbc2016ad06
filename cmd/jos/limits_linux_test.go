package main

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
)

func TestADocumentOverALimitIsRefusedInLittleMemory(t *testing.T) {
	const mebibyte, mostKilobytes = 1 << 20, 100_000
	repeated := func(definition string, times int) string {
		return fmt.Sprintf(`{"jos": {"version": "2.0.0", "kind": "flow"}, "meta": {"name": "many"}, "orchestration":
  {"definitions": {"a": %s}, "flows": {"main": {"steps": [%s"a"]}}}}`, definition, strings.Repeat(`"a",`, times-1))
	}
	const command = `{"run": ["true"]}`
	both, yaml := []string{".jos", ".jos.yaml"}, []string{".jos.yaml"}
	for _, c := range []struct {
		name, text, says string
		code             int
		extensions       []string
	}{
		{"long", `{"run": ["true"]}` + strings.Repeat(" ", mebibyte), "1 MiB", 2, both},
		{"brackets", strings.Repeat("[", mebibyte), `\b64\b`, 2, both},
		{"dashes", strings.Repeat("- ", mebibyte/2), `\b64\b`, 2, yaml},
		{"aliases", "a: &a [1,2,3,4,5,6,7,8]\nb: [" + strings.Repeat("*a,", 199_000) + "*a]", "alias", 2, yaml},
		{"values", "a: &a 1\nb: [" + strings.Repeat("*a,", mebibyte/3-20) + "*a]", "200,000", 2, yaml},
		{"levels", strings.Repeat("[", 20_000), "deeper than 64", 2, both},
		{"steps", repeated(command, 10_001), "10,?000", 4, both},
		{"more-steps", repeated(command, 250_000), "10,?000", 4, []string{".jos"}},
		{"more-steps", repeated(command, 150_000), "10,?000", 4, yaml},
		{"nested-steps", repeated(repeated(repeated(command, 100), 100), 100), "10,?000", 4, both},
	} {
		for _, extension := range c.extensions {
			t.Run(c.name+extension, func(t *testing.T) {
				d := newDesk(t)
				d.write(c.name+extension, c.text)
				run := d.start("run", "--dry-run", c.name+extension)
				d.wantMatch(run.exits(c.code), c.says)
				if usage := run.cmd.ProcessState.SysUsage().(*syscall.Rusage); usage.Maxrss > mostKilobytes {
					t.Errorf("refusing it took %d kB, want at most %d", usage.Maxrss, mostKilobytes)
				}
			})
		}
	}
}
