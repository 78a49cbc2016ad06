package kernel_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/kernel/ledger"
)

func release(gate string) string {
	return flow(`"plan":{"as":"what",`+sh("echo plan >>log; cat >>told; echo v1")+`},"ship":{"with":{"v":"{{ what }}"},`+sh("echo ship >>log; cat")+`}`,
		`"steps":["plan","ship"],"gates":{"plan":{"kind":"human"`+gate+`}}`)
}

func (p *project) answer(run *kernel.Run, gate kernel.Gate, approved bool) (*kernel.Run, kernel.Result) {
	p.Helper()
	options := p.options
	options.Answers = map[string]kernel.Answer{gate.ID: {Approved: approved, By: "owner", Reason: "because", Digest: gate.Digest}}
	return p.finish(run.Resume(nil, options))
}

func TestParkAndResume(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	parked, result := p.run(release(""))
	want(t, "code", result.Code, 1)
	want(t, "status", parked.Summary().Status, kernel.Waiting)
	want(t, "kinds", kinds(t, parked), "admit derive start receipt receipt end")
	gate := parked.Gates()[0]
	want(t, "what runs next", parked.Outlook(gate, true)[0].Step, "ship")
	want(t, "what a rejection leads to", len(parked.Outlook(gate, false)), 0)

	if err := os.Remove(filepath.Join(p.dir, "doc.jos")); err != nil {
		t.Fatal(err)
	}
	resumed, result := p.answer(parked, gate, true)
	want(t, "kinds", kinds(t, resumed), "admit approval derive start receipt receipt end")
	want(t, "output", result.Output.Stdout, `{"input":{"v":"v1"}}`+"\n")
	want(t, "link", resumed.Summary().ResumeOf, parked.Summary().ID)
	if _, err := parked.Resume(nil, p.options); !errors.Is(err, kernel.ErrTaken) {
		t.Errorf("a second resume gave %v", err)
	}
	want(t, "status", parked.Summary().Status, kernel.Resumed)
	want(t, "steps run", p.read("log"), "plan\nship\n")
}

func TestTheRunThatWaitReturnsCanBeResumed(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	execution, err := kernel.Start(p.load(release(""), kernel.PlanOptions{}), p.options)
	if err != nil {
		t.Fatal(err)
	}
	parked, _ := execution.Wait()
	_, result := p.answer(parked, parked.Gates()[0], true)
	want(t, "code", result.Code, 0)
}

func TestAnswerToSomethingElseIsVoid(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	parked, _ := p.run(release(""))
	gate := parked.Gates()[0]
	gate.Digest += "0"
	again, _ := p.answer(parked, gate, true)
	want(t, "steps run", p.read("log"), "plan\n")
	want(t, "the gate", again.Gates()[0].ID, gate.ID)
}

func TestRejection(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	parked, _ := p.run(release(""))
	run, result := p.answer(parked, parked.Gates()[0], false)
	want(t, "steps", statuses(run), "plan=failed ship=skipped")
	wantIn(t, "reason", result.Reason, "rejected by owner: because")

	p = newProject(t)
	parked, _ = p.run(release(`,"on_fail":"retry"`))
	first := parked.Gates()[0]
	run, _ = p.answer(parked, first, false)
	wantIn(t, "the second attempt's input", p.read("told"), `"rejected":"because"`)
	if run.Gates()[0].ID == first.ID {
		t.Error("the new attempt has the gate that was already answered")
	}
}

func TestNestedFlowParksAgainOnItsSecondPass(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	run, result := p.run(flow(`"in":`+release("")+`,"z":{`+passes+`}`, `"steps":["in","z"],"gates":{"in":{"kind":"human","on_fail":"retry"}}`))
	for _, approved := range []bool{true, false, true, true} {
		run, result = p.answer(run, run.Gates()[0], approved)
	}
	want(t, "code", result.Code, 0)
	want(t, "steps run", p.read("log"), "plan\nship\nplan\nship\n")
}

func TestWaitingRunTakesItsAnswer(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.options.Wait = true
	p.options.Ask = func(_ context.Context, q kernel.Question) (kernel.Answer, error) {
		summary, _ := kernel.Peek(q.Dir)
		return kernel.Answer{Approved: summary.Alive && summary.Status == kernel.Waiting, By: "owner", Digest: q.Digest}, nil
	}
	_, result := p.run(release(""))
	want(t, "code", result.Code, 0)

	p.options.Ask = func(context.Context, kernel.Question) (kernel.Answer, error) {
		return kernel.Answer{}, errors.New("nobody to ask")
	}
	run, _ := p.run(release(""))
	want(t, "with nobody to ask", run.Summary().Status, kernel.Waiting)
}

func TestFailedStepRunsAgainOnlyWhenNamed(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	inner := flow(`"a":{`+sh("echo a >>log; echo A")+`},"b":{`+sh("echo b >>log; test -e mended && cat")+`}`, `"steps":["a","b"]`)
	failed, _ := p.run(flow(`"in":`+inner+`,"c":{`+sh("echo c >>log; cat")+`}`, `"steps":["in","c"]`))
	_, err := failed.Resume(nil, p.options)
	wantIn(t, "hint", kernel.AsError(err).Hint, " in/b")
	_, err = failed.Resume([]string{"in/a"}, p.options)
	want(t, "naming a finished step", kernel.AsError(err).Code, 2)
	p.write("mended", "")
	_, result := p.finish(failed.Resume([]string{"in/b"}, p.options))
	want(t, "steps run", p.read("log"), "a\nb\nb\nc\n")
	wantIn(t, "output", result.Output.Stdout, `\"input\":\"A\"`)
}

func TestApprovalDoesNotOutliveWhatItRestedOn(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	run, _ := p.run(flow(`"build":{`+sh("test -e mended")+`},"review":`+flow(`"show":{`+passes+`}`, `"steps":["show"]`)+`,"ship":{"needs":["build"],`+sh("echo ship >>log")+`}`,
		`"steps":["build","review","ship"],"gates":{"review":{"kind":"human"}},"on_error":"continue"`))
	run, _ = p.answer(run, run.Gates()[0], true)
	p.write("mended", "")
	_, err := run.Resume([]string{"build"}, p.options)
	wantIn(t, "hint", kernel.AsError(err).Hint, " build review")
	run, _ = p.finish(run.Resume([]string{"build", "review"}, p.options))
	want(t, "steps", statuses(run), "build=ok review=waiting review/show=ok ship=pending")
}

// cutAfter leaves a run as a kill after its n-th entry would have.
func cutAfter(t *testing.T, run *kernel.Run, n int) *kernel.Run {
	t.Helper()
	dir := run.Summary().Dir
	path := filepath.Join(dir, ledger.FileName)
	source, _ := os.ReadFile(path)
	lines := strings.SplitAfter(string(source), "\n")
	if err := errors.Join(os.Remove(filepath.Join(dir, ledger.SealName)), os.WriteFile(path, []byte(strings.Join(lines[:n], "")+`{"torn`), 0o600)); err != nil {
		t.Fatal(err)
	}
	cut, err := kernel.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return cut
}

func TestResumeAfterAKillAtAnyEntry(t *testing.T) {
	t.Parallel()
	inner := flow(`"x":{"run":["echo","x"]},"y":{"run":["false"],"guardrails":{"limit":{"retries":1}},"execution":{"on_error":{"use":"mend"}}}`, `"steps":["x","y"]`)
	document := flow(`"m":{"id":"mend","run":["echo","mended"]},"a":{"run":["echo","a"]},"in":`+inner+`,"z":{"run":["cat"]}`,
		`"steps":["a","in","z"],"gates":{"a":"ok"}`)
	whole, _ := newProject(t).run(document)
	for n := 1; n < whole.State().Entries; n++ {
		p := newProject(t)
		run, _ := p.run(document)
		cut := cutAfter(t, run, n)
		want(t, "status", cut.Summary().Status, kernel.Interrupted)
		if strings.Contains(statuses(cut), "running") {
			t.Errorf("after entry %d of a dead run: %s", n, statuses(cut))
		}
		if len(cut.Unknown()) > 0 && cut.CheckResume(nil, p.options) == nil {
			t.Errorf("after entry %d, %v would run again without being named", n, cut.Unknown())
		}
		cut, result := p.finish(cut.Resume(cut.Unknown(), p.options))
		want(t, "steps", statuses(cut), statuses(whole))
		want(t, "output", result.Output.Stdout, `{"input":"mended"}`+"\n")
	}
}
