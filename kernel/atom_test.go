package kernel_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jos-workstation/jos/kernel"
)

func TestCriteria(t *testing.T) {
	t.Parallel()
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte("hi 42\n")))
	for criterion, code := range map[string]int{
		`{"exit":3}`: 0, `{"exit":0}`: 1,
		`"in words only"`:          1, // nothing decides, so the exit status does
		`{"stdout_contains":"hi"}`: 0, `{"stdout_contains":"Hi"}`: 1,
		`{"stdout_matches":"^hi \\d+"}`: 0, `{"stdout_matches":"^\\d"}`: 1,
		`{"stderr_empty":true}`: 1, `{"not":{"stderr_empty":true}}`: 0,
		`{"sha256":"` + sum + `"}`: 0, `{"sha256":"sha256:` + strings.Repeat("0", 64) + `"}`: 1,
		`{"file_exists":"made"}`: 0, `{"file_exists":"other"}`: 1,
		`{"file_exists":"../doc.jos"}`: 1, `{"file_exists":"link"}`: 1,
		`{"file_sha256":{"path":"made","hash":"` + sum + `"}}`: 0,
		`{"file_sha256":{"path":"pipe","hash":"` + sum + `"}}`: 1,
		`{"all":[{"exit":3},"words",{"exit":0}]}`:              1,
		`{"any":[{"exit":0},"words",{"exit":3}]}`:              0,
		`{"any":["words",{"exit":0}]}`:                         1,
		`{"judge":{"rubric":"polite"}}`:                        5,
	} {
		t.Run(criterion, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.write("work/.keep", "")
			_, result := p.run(atom(`"intention":{"success_criteria":[` + criterion + `]},"execution":{"cwd":"work",` +
				sh("echo hi 42 | tee made; ln -s ../doc.jos link; mkfifo pipe; echo oh >&2; exit 3") + `}`))
			want(t, "code", result.Code, code)
		})
	}
}

func TestAtomOutcomes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		members       string
		code          int
		kinds, reason string
	}{
		"done":          {`"execution":{"run":["true"]}`, 0, "admit start receipt end", ""},
		"no criteria":   {`"execution":{"run":["false"]}`, 1, "admit start receipt end", "exit 1"},
		"require":       {`"guardrails":{"require":["/b+y/","zed"]},"execution":{"run":["echo","bye"]}`, 1, "admit start receipt end", `"zed"`},
		"require, exit": {`"guardrails":{"require":["a"]},"execution":{` + sh("echo a; exit 2") + `}`, 1, "admit start receipt end", "exit 2"},
		"avoid":         {`"guardrails":{"avoid":["touch ran"]},"execution":{"run":["touch","ran"]}`, 3, "admit receipt end", "avoid: pattern"},
		"cwd":           {`"execution":{"cwd":"..","run":["touch","ran"]}`, 3, "admit receipt end", "outside the base"},
		"permission":    {`"security":{"permissions":["engine:shell"]},"execution":{` + sh("touch ran") + `}`, 3, "admit deny receipt end", "shell:enable"},
		"seal":          {`"integrity":{"hash":"sha256:` + strings.Repeat("a", 64) + `"},"execution":{"run":["touch","ran"]}`, 3, "admit receipt end", "integrity:"},
		"no time":       {`"guardrails":{"limit":{"seconds":0}},"execution":{"run":["touch","ran"]}`, 4, "admit receipt end", "budget:"},
		"sandbox":       {`"security":{"tier":"sandbox"},"execution":{"run":["touch","ran"]}`, 5, "admit receipt end", "sandbox not available"},
		"no program":    {`"execution":{"run":["no-such-program"]}`, 1, "admit start receipt end", "cannot start"},
		"time":          {`"guardrails":{"limit":{"seconds":0.05}},"execution":{"run":["sleep","600"]}`, 124, "admit start kill receipt end", "time limit"},
		"output":        {`"guardrails":{"limit":{"output_bytes":9}},"execution":{"run":["echo","123456789"]}`, 137, "admit start kill receipt end", "output limit"},
		"at the limit":  {`"guardrails":{"limit":{"output_bytes":9}},"execution":{"run":["echo","12345678"]}`, 0, "admit start receipt end", ""},
		"signal":        {`"execution":{` + sh("kill -9 $$") + `}`, 137, "admit start receipt end", "SIGKILL"},
		"retries":       {`"guardrails":{"limit":{"retries":2}},"execution":{"run":["false"]}`, 1, "admit start receipt start receipt start receipt end", ""},
		"left behind":   {`"execution":{` + sh("sleep 600 & echo hi") + `}`, 0, "admit start receipt end", ""},
		"no terminal":   {`"execution":{` + sh("read x </dev/tty") + `}`, 1, "admit start receipt end", "exit"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			run, result := p.run(atom(c.members))
			want(t, "code", result.Code, c.code)
			want(t, "kinds", kinds(t, run), c.kinds)
			wantIn(t, "reason", result.Reason, c.reason)
			if _, err := os.Stat(filepath.Join(p.dir, "ran")); err == nil {
				t.Error("a refused command ran")
			}
		})
	}
}

func TestStepSeesOnlyWhatItDeclares(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	_, result := p.run(atom(`"execution":{"env":["TOKEN","UNSET"],"run":["env"]}`))
	want(t, "environment", result.Output.Stdout, "TOKEN=secret\n")
	_, result = p.run(atom(`"execution":{` + sh(`test -n "$TOKEN"`) + `}`))
	wantIn(t, "hint", result.Hint, "TOKEN was withheld")
}

func TestRetryIsToldWhatFailed(t *testing.T) {
	t.Parallel()
	_, result := newProject(t).run(atom(`"intention":{"success_criteria":[{"stdout_contains":"previous"}]},` +
		`"guardrails":{"limit":{"retries":1}},"execution":{` + sh("cat; echo tried") + `}`))
	wantIn(t, "stdin", result.Output.Stdout, `{"inputs":{"previous":{"code":1,"failed":[{"check":"stdout_contains"`)
	wantIn(t, "stdin", result.Output.Stdout, `"stdout":"tried\n"`)
	want(t, "second receipt's link", result.Receipts[1].Prev, result.Receipts[0].Hash)
}

func TestLargeInputNeedNotBeRead(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	plan := p.load(atom(`"execution":{"run":["true"]}`), kernel.PlanOptions{Input: `"` + strings.Repeat("x", 900_000) + `"`})
	_, result := p.finish(kernel.Start(plan, p.options))
	want(t, "code", result.Code, 0)
}

func TestProcessThatLeftTheGroupDoesNotHoldTheStep(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	// The escapee ends by itself, when its pipe is closed at the step's end.
	_, result := p.run(atom(`"execution":{` + sh("mkfifo up; setsid sh -c 'echo >up; while echo >&2; do sleep 0.05; done' & read _ <up; echo hi") + `}`))
	want(t, "stdout", result.Output.Stdout, "hi\n")
}

func TestEmptyStreamsMakeNoFile(t *testing.T) {
	t.Parallel()
	run, _ := newProject(t).run(atom(`"execution":{"run":["echo","hi"]}`))
	entries, _ := os.ReadDir(run.Summary().Dir)
	var names []string
	for _, entry := range entries {
		info, _ := entry.Info()
		names = append(names, fmt.Sprintf("%s:%o", entry.Name(), info.Mode()))
	}
	want(t, "files", strings.Join(names, " "), "0-1.stdout:600 ledger.jsonl:600 plan.json:600 seal.json:600")
}
