package kernel_test

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/jos-workstation/jos/kernel"
)

const (
	passes = `"run":["true"]`
	fails  = `"run":["false"]`
)

func TestOrderOfSteps(t *testing.T) {
	t.Parallel()
	abc := `"steps":["a","b","c"]`
	gated := func(gate string) string { return abc + `,"gates":{"a":` + gate + `}` }
	steps := func(a, b, c string) string { return `"a":{` + a + `},"b":{` + b + `},"c":{` + c + `}` }
	for name, c := range map[string]struct {
		document string
		code     int
		statuses string
	}{
		"a failure skips what follows": {flow(steps(fails, passes, passes), abc), 1, "a=failed b=skipped c=skipped"},
		"and not other branches":       {flow(steps(fails, passes, passes+`,"needs":[]`), abc), 1, "a=failed b=skipped c=ok"},
		"unless the flow halts":        {flow(steps(fails, passes, passes+`,"needs":[]`), abc+`,"on_error":"halt"`), 1, "a=failed b=skipped c=skipped"},
		"a flow that continues":        {flow(steps(fails, passes, passes+`,"needs":["a"]`), abc+`,"on_error":"continue"`), 1, "a=failed b=ok c=skipped"},
		"a step that continues":        {flow(steps(fails+`,"execution":{"on_error":"continue"}`, passes, passes), abc), 0, "a=continued b=ok c=ok"},
		"needs come first":             {flow(steps(passes+`,"needs":["c"]`, passes, passes), abc), 0, "b=ok c=ok a=ok"},
		"a step listed twice":          {flow(steps(passes, passes, passes), `"steps":["a","b","a"],"gates":{"a#2":"exit == 1"}`), 1, "a=ok b=ok a#2=failed"},
		"a gate is a barrier":          {flow(steps(passes, passes+`,"needs":[]`, passes), gated(`"exit == 1"`)), 1, "a=failed b=skipped c=skipped"},
		"a gate passes a failure":      {flow(steps(fails, passes, passes), gated(`"exit_code == 1"`)), 0, "a=ok b=ok c=ok"},
		"and never a refusal":          {flow(steps(passes+`,"guardrails":{"avoid":["true"]}`, passes, passes), gated(`"exit != 0"`)), 3, "a=failed b=skipped c=skipped"},
		"a gate that continues":        {flow(steps(fails, passes, passes), gated(`{"kind":"auto","expr":"ok","on_fail":"continue"}`)), 0, "a=continued b=ok c=ok"},
		"goto":                         {flow(steps(fails, passes, passes), gated(`{"kind":"auto","expr":"ok","on_fail":"goto:c"}`)), 0, "a=failed b=skipped c=ok"},
		"a gate that retries":          {flow(steps(sh("test -e x || ! touch x"), passes, passes), gated(`{"kind":"auto","expr":"ok","on_fail":"retry"}`)), 0, "a=ok b=ok c=ok"},
		"nobody is asked of a failure": {flow(steps(fails, passes, passes), gated(`{"kind":"human"}`)), 1, "a=failed b=skipped c=skipped"},
		"a gate that is not reached stays shut": {
			flow(steps(fails, passes, passes+`,"needs":[]`), abc+`,"gates":{"b":{"kind":"human"}}`), 1, "a=failed b=skipped c=skipped",
		},
		"a skipped step hands on what it would have got": {
			flow(steps(fails, passes+`,"needs":["a"]`, passes)+`,"slow":{"needs":[],"run":["sleep","0.2"]}`, `"steps":["a","slow","b","c"],"on_error":"continue"`),
			1, "a=failed slow=ok b=skipped c=ok",
		},
		"a fallback": {
			flow(steps(fails+`,"execution":{"on_error":{"use":"mend"}}`, passes, passes)+`,"m":{"id":"mend",`+passes+`}`, abc),
			0, "a=ok a/on_error=ok b=ok c=ok",
		},
		"a fallback that fails": {
			flow(steps(fails+`,"execution":{"on_error":{"use":"mend"}}`, passes, passes)+`,"m":{"id":"mend",`+fails+`}`, abc),
			1, "a=failed a/on_error=failed b=skipped c=skipped",
		},
		"a nested flow that retries": {
			flow(`"n":`+flow(steps(passes, sh("test -e x || ! touch x"), passes), abc, `"execution":{"on_error":"retry"}`), `"steps":["n"]`),
			0, "n=ok n/a=ok n/b=ok n/c=ok",
		},
		"a nested refusal":        {flow(`"n":`+flow(steps(passes, passes, passes), abc)+`,"z":{`+passes+`}`, `"steps":["n","z"]`, `"guardrails":{"avoid":["true"]}`), 3, "n=failed n/a=failed n/b=skipped n/c=skipped z=skipped"},
		"the flow's own criteria": {flow(steps(passes, passes, passes), abc, `"intention":{"success_criteria":[{"stdout_contains":"x"}]}`), 1, "a=ok b=ok c=ok"},
		"the flow's time is shared": {
			flow(steps(sh("sleep 600")+`,"execution":{"on_error":"continue"}`, passes, passes), abc, `"guardrails":{"limit":{"seconds":0.1}}`),
			4, "a=continued b=failed c=skipped",
		},
		"a fallback has time of its own": {
			flow(`"m":{"id":"mend",`+passes+`},"n":`+flow(`"a":{"run":["sleep","600"]}`, `"steps":["a"]`, `"guardrails":{"limit":{"seconds":0.5}},"execution":{"on_error":{"use":"mend"}}`), `"steps":["n"]`),
			0, "n=ok n/a=failed n/on_error=ok",
		},
		"no retry hides a timeout": {
			flow(`"a":{"run":["sleep","600"]}`, `"steps":["a"]`, `"guardrails":{"limit":{"seconds":0.05,"retries":1}}`), 124, "a=failed",
		},
		"no steps": {flow(``, `"steps":[]`), 0, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run, result := newProject(t).run(c.document)
			want(t, "code", result.Code, c.code)
			want(t, "steps", statuses(run), c.statuses)
		})
	}
}

// Each of the two steps can end only while the other runs.
func TestNeedsRunSideBySide(t *testing.T) {
	t.Parallel()
	_, result := newProject(t).run(flow(
		`"pipe":{"run":["mkfifo","p"]},"slow":{"needs":["pipe"],`+sh("cat p; sleep 0.1; echo slow")+`},"fast":{"needs":["pipe"],`+sh(": >p; echo fast")+`},`+
			`"join":{"needs":["fast","slow"],"run":["cat"]}`,
		`"steps":["pipe","slow","fast","join"]`, `"guardrails":{"limit":{"seconds":60}}`))
	want(t, "last, which goes by plan order", result.Output.Stdout, `{"input":"fast"}`+"\n")
	var order []string
	for _, receipt := range result.Receipts {
		order = append(order, receipt.Step)
	}
	want(t, "receipts", strings.Join(order, " "), "pipe slow fast join doc")
}

func TestDataBetweenSteps(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	plan := p.load(flow(
		`"a":{"as":"found",`+sh(`sleep 0.1; echo '{"n":7,"t":"{{ input }}"}'`)+`},`+
			`"b":{"needs":[],"run":["cat"],"with":{"n":"{{ found.n }}","t":"<{{found.t}}>","who":"{{ input.who }}","go":"{{.Field}}"}},"c":{"run":["echo","c"]}`,
		`"steps":["a","b","c"],"outputs":"b"`), kernel.PlanOptions{Input: `{"who":["x"]}`})
	_, result := p.finish(kernel.Start(plan, p.options))
	want(t, "stdin", result.Output.Stdout, `{"input":{"go":"{{.Field}}","n":7,"t":"<{{ input }}>","who":["x"]}}`+"\n")
}

func TestEntriesOfANestedFlow(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("sub/inner.jos", flow(`"where":{"run":["pwd"]}`, `"steps":["where"]`))
	run, result := p.run(flow(`"a":{`+passes+`},"in":{"type":"jos","artifact":"sub/inner.jos"}`, `"steps":["a","in"]`))
	want(t, "kinds", kinds(t, run), "admit derive start receipt derive derive start receipt receipt receipt end")
	want(t, "folder", result.Output.Stdout, p.dir+"/sub\n")
}

func TestMoreStepsThanMayRunAtOnce(t *testing.T) {
	t.Parallel()
	_, result := newProject(t).run(flow(`"a":{"needs":[],`+passes+`}`, `"steps":[`+strings.Repeat(`"a",`, 149)+`"a"]`))
	want(t, "code", result.Code, 0)
	want(t, "receipts", len(result.Receipts), 151)
}

// In any graph, a step runs once, after its needs, and only if they all passed.
func TestRandomGraphs(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for range 25 {
		count := 2 + random.IntN(8)
		needs, failing := make([][]int, count), make([]bool, count)
		var definitions, names []string
		for i := range count {
			var quoted []string
			for j := range i {
				if random.IntN(3) == 0 {
					needs[i], quoted = append(needs[i], j), append(quoted, fmt.Sprintf(`"s%d"`, j))
				}
			}
			failing[i] = random.IntN(5) == 0
			definitions = append(definitions, fmt.Sprintf(`"s%d":{"needs":[%s],%s}`, i, strings.Join(quoted, ","), sh(fmt.Sprintf("echo %d >>log; ! %t", i, failing[i]))))
			names = append(names, fmt.Sprintf(`"s%d"`, i))
		}
		random.Shuffle(count, func(i, j int) { names[i], names[j] = names[j], names[i] })
		p := newProject(t)
		_, result := p.run(flow(strings.Join(definitions, ","), `"steps":[`+strings.Join(names, ",")+`]`))
		log, passed, ran := strings.Fields(p.read("log")), make([]bool, count), 0
		for i := range count {
			at, due := slices.Index(log, fmt.Sprint(i)), true
			for _, j := range needs[i] {
				due = due && passed[j]
				if at >= 0 && slices.Index(log, fmt.Sprint(j)) > at {
					t.Errorf("s%d ran before s%d, which it needs: %v", i, j, log)
				}
			}
			want(t, fmt.Sprintf("s%d of %v ran", i, definitions), at >= 0, due)
			if passed[i] = due && !failing[i]; due {
				ran++
			}
		}
		want(t, "starts", len(log), ran)
		want(t, "ok", result.OK, !slices.Contains(passed, false))
	}
}

func TestALongOutputReachesTheNextStepWhole(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	const limit = `"guardrails":{"limit":{"output_bytes":9000000}},`
	run, result := p.run(flow(`"print":{`+limit+sh(`yes '界"' | head -n 600000`)+`},"keep":{`+sh("cat > got")+`}`, `"steps":["print","keep"]`))
	line := `{"input":"` + strings.Repeat(`界\"\n`, 599999) + `界\""}` + "\n"
	want(t, "ok", result.OK, true)
	want(t, "the input is whole", p.read("got") == line, true)
	want(t, "its hash", run.Step(2).Receipt.InputHash, fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(line))))
}
