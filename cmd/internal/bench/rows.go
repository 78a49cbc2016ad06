package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// chains runs steps that each start one process and follow the one before.
func (b bench) chains(rounds int) error {
	const short, long = 200, 2000
	// Task's own shell has `true` built in, and would start no process without the path.
	truePath, err := exec.LookPath("true")
	if err != nil {
		return err
	}
	var recipes, calls, tasks strings.Builder
	for i := short; i > 0; i-- {
		fmt.Fprintf(&recipes, "s%d: s%d\n\t@true\n", i, i-1)
		fmt.Fprintf(&calls, "      - task: s%d\n", i)
		fmt.Fprintf(&tasks, "  s%d:\n    cmds: [%q]\n", i, truePath)
	}
	if err := b.write(map[string]string{
		"short.jos": chain(short), "long.jos": chain(long),
		"Makefile": "MAKEFLAGS += -r\n" + recipes.String() + "s0:\n", "justfile": recipes.String() + "s0:\n",
		"Taskfile.yml": "version: '3'\nsilent: true\ntasks:\n  default:\n    cmds:\n" + calls.String() + tasks.String(),
	}); err != nil {
		return err
	}
	jos := &subject{name: "jos", argv: []string{b.jos, "run", "short.jos"}}
	josLong := &subject{name: "jos, 2,000 steps", argv: []string{b.jos, "run", "long.jos"}}
	gnuMake, just, task := &subject{name: "make", argv: []string{"make"}}, &subject{name: "just", argv: []string{"just"}}, &subject{name: "task", argv: []string{"task"}}
	if err := b.measure("A chain of 200 `true` steps, ledger on", rounds, jos, gnuMake, just, task, josLong); err != nil {
		return err
	}
	compare(jos, task, 1, 0)
	compare(jos, just, 1.25, 1)
	compare(jos, gnuMake, 0, 1.15)
	compare(josLong, jos, 12, 10)
	return nil
}

func chain(length int) string {
	definitions, names := make([]string, length), make([]string, length)
	for i := range names {
		names[i] = fmt.Sprintf(`"s%d"`, i)
		definitions[i] = names[i] + `:{"run":["true"]}`
	}
	return `{"jos":{"version":"2.0.0","kind":"flow"},"meta":{"name":"chain"},"orchestration":{"definitions":{` +
		strings.Join(definitions, ",") + `},"flows":{"main":{"steps":[` + strings.Join(names, ",") + `]}}}}`
}

func (b bench) startUp(rounds int) error {
	if err := b.write(map[string]string{"empty.go": "package main\n\nfunc main() {}\n"}); err != nil {
		return err
	}
	jos, empty := &subject{name: "jos version", argv: []string{b.jos, "version"}}, &subject{name: "empty Go", argv: []string{filepath.Join(b.dir, "empty")}}
	if err := build(b.dir, empty.argv[0], "empty.go"); err != nil {
		return err
	}
	if err := b.measure("Start-up", 20*rounds, jos, empty); err != nil {
		return err
	}
	compare(jos, empty, 6, 3)
	return nil
}
