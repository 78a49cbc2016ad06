package kernel_test

import (
	"strings"
	"testing"

	"github.com/jos-workstation/jos/kernel"
)

func TestInvalidDocuments(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ document, problem, hint string }{
		{`[]`, "1:1: /: a document must be an object", "jos init"},
		{`{"meta":{}}`, `/: the member "jos" is missing`, "begin with"},
		{atom("\n  " + `"executon":{}`), `2:3: /: unknown member "executon"`, `did you mean "execution"?`},
		{atom(`"avoid":[]`), `unknown member "avoid"`, "guardrails.avoid"},
		{atom(`"guardrails":{"seconds":1}`), `/guardrails: unknown member "seconds"`, `inside "limit"`},
		{atom(`"guardrails":{"limit":{"seconds":"5"}}`), "/guardrails/limit/seconds: must be a number, not a string", "without quotes"},
		{atom(`"guardrails":{"limit":{"retries":1.5}}`), "whole number", "fraction"},
		{atom(`"execution":{"run":"make test"}`), "/execution/run: a command line requires shell: true", `"shell": true`},
		{atom(`"execution":{"run":["a\u0000"]}`), "/execution/run/0: holds a NUL", "remove"},
		{atom(`"execution":{"engine":"shel"}`), `"shel" is not one of`, `did you mean "shell"?`},
		{atom(`"intention":{"success_criteria":[{"exit":0,"stderr_empty":true}]}`), "/intention/success_criteria/0: holds 2 checks", "its own"},
		{atom(`"intention":{"success_criteria":[{"not":{"stdout_matches":"(?i)a"}}]}`), "/0/not/stdout_matches: not a regular expression of the format: inline flags", "rewrite"},
		{flow(`"build":{`+passes+`}`, `"steps":["biuld"]`), `/flows/main/steps/0: unknown step "biuld"`, `did you mean "build"?`},
		{flow(`"a":{"needs":["b"],`+passes+`},"b":{"needs":["a"],`+passes+`}`, `"steps":["a"]`), "needs form a cycle (a needs b needs a)", "remove one"},
		{flow(`"a/b":{}`, `"steps":["a/b"]`), "/definitions/a~1b: does not say what to run", `"run"`},
		{flow(`"a":{`+passes+`}`, `"steps":["a"],"gates":{"a":{"kind":"auto"}}`), "/gates/a: an automatic gate has no expr", "add one"},
		{strings.Replace(atom(`"id":"x"`), "2.0.0", "3.0.0", 1), "/jos/version: unsupported version", "2.0.0"},
		{atom(`"x-big":"` + strings.Repeat("x", 1<<20) + `"`), "larger than 1 MiB", "split it"},
	} {
		v := kernel.Validate(newProject(t).write("doc.jos", c.document), kernel.PlanOptions{})
		if v.Valid || len(v.Problems) != 1 {
			t.Errorf("%.200s: valid %t with problems %v", c.document, v.Valid, v.Problems)
			continue
		}
		wantIn(t, "problem", v.Problems[0].String(), c.problem)
		wantIn(t, "hint", v.Problems[0].Hint, c.hint)
	}
}

func TestAdviceAndObstacles(t *testing.T) {
	t.Parallel()
	gated := func(gates string) kernel.Validation {
		return kernel.Validate(newProject(t).write("doc.jos", flow(`"a":{`+passes+`},"b":{`+passes+`}`, `"steps":["a","b"],"gates":{`+gates+`}`)), kernel.PlanOptions{})
	}
	wantIn(t, "warning", gated(`"c":"ok"`).Warnings[0], "names no step")
	wantIn(t, "warning", gated(`"b":{"kind":"human"}`).Warnings[0], "no step follows")
	wantIn(t, "obstacle", gated(`"a":"exti == 0"`).Obstacles[0].Error(), `did you mean "exit"?`)
	wantIn(t, "obstacle", gated(`"b":{"kind":"auto","expr":"ok","on_fail":"goto:a"}`).Obstacles[0].Error(), "cycle")
	if v := gated(`"a":{"kind":"human"}`); len(v.Warnings)+len(v.Obstacles) > 0 {
		t.Errorf("a sound document got %v and %v", v.Warnings, v.Obstacles)
	}
}

func TestIdentityIgnoresOnlyLayout(t *testing.T) {
	t.Parallel()
	id := func(document string) string {
		return *kernel.Validate(newProject(t).write("ä b.jos", document), kernel.PlanOptions{}).Artifact
	}
	// The hash of this very text, which is canonical, as sha256sum gives it.
	plain := id(`{"jos":{"kind":"atom","version":"2.0.0"},"meta":{"name":"doc"},"x-n":1}`)
	want(t, "art_", plain, "art_8e076bbb3915a739bb4822e34b89631a3db1e6bcc87d8e680e8050e1f3682e70")
	want(t, "laid out otherwise", id(strings.ReplaceAll(atom(`"x-n": 10e-1`), ",", ",\r\n\t")), plain)
	if id(atom(`"x-n":2`)) == plain {
		t.Error("an x- member is not part of the identity")
	}
}
