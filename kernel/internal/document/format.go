package document

import (
	"regexp"
	"slices"
	"sync"

	"github.com/jos-workstation/jos/kernel/internal/jsontree"
)

// format is the shape of a whole 2.0 document, built on first use.
var format = sync.OnceValue(buildFormat)

const (
	hashSpelling      = `^(sha256:)?[a-f0-9]{64}$`
	referenceSpelling = `^[a-z][a-z0-9.\-_]*(@[^@\s]+)?$`
)

func buildFormat() *shape {
	definition := object().ruled(oneForm)
	definition.name = "definition"
	// What an inline document may say, as a whole one may.
	shared := []member{
		{"jos", headerShape(), "The version of the format and the kind of document."},
		{"id", spelled(`^[a-z][a-z0-9.\-_]*$`, "lowercase letters, digits, dots, - and _, with the version in meta.version"), "The name by which `use` finds this document."},
		{"meta", metaShape(), "Name, version and other facts about the document."},
		{"intention", intentionShape(), "What to do, and when it is done."},
		{"guardrails", guardrailsShape(), "What to avoid, and the limits."},
		{"execution", executionShape(), "The command and what it may see."},
		{"orchestration", orchestrationShape(definition), "Steps, and the flows that order them."},
		{"requires", list(requirementShape()), "What must be there before the first step."},
		{"capabilities", list(object(member{"name", text(), ""}, member{"version", text(), ""}).needing("name")), "What this document provides."},
		{"security", securityShape(), "Tier and permissions."},
		{"integrity", integrityShape(), "The seal, as `jos seal` writes it."},
		{"reproducibility", reproducibilityShape(), "Whether the same input gives the same output."},
		{"model_policy", modelPolicyShape(), "Which models may serve a step."},
		{"tool_policy", toolPolicyShape(), "Which tools a model may call."},
		{"persona", personaShape(), "How a model behaves."},
		{"lifecycle", texts("health_path", "ready_path", "interval", "on_install", "on_remove"), "Probes and hooks of a service."},
	}
	definition.members = slices.Concat([]member{
		{"run", commandShape(), "The command of a shell step."},
		{"shell", flag(), "Run the command line through /bin/sh."},
		{"engine", engineShape(), "The class of engine."},
		{"needs", set(text()), "Steps to wait for. Without it a step follows the one before it."},
		{"with", &shape{kinds: jsontree.Object}, "The step's input; {{ name }} reads the flow's context."},
		{"as", text(), "Keep the step's output under this name."},
		{"use", spelled(referenceSpelling, "an id, then @ and a version range if needed, with no spaces"), "Another document, by id and version range."},
		{"description", text(), "What the step is for."},
		{"type", oneOf("shell", "jos", "http"), "A 1.0.0 step: a command, another file, or a URL."},
		{"command", text(), "The command line of a step of type shell."},
		{"artifact", text(), "The file that a step of type jos runs."},
		{"url", text(), "The address of a step of type http."},
	}, shared)
	return object(slices.Concat(shared, []member{
		{"crystal", crystalShape(), "One sealed execution."},
		{"ui", uiShape(), ""}, {"metrics", metricsShape(), ""}, {"billing", billingShape(), ""},
	})...).needing("jos", "meta")
}

// texts is an object whose members are all plain strings.
func texts(names ...string) *shape {
	s := object()
	for _, name := range names {
		s.members = append(s.members, member{name, text(), ""})
	}
	return s
}

func (s *shape) and(more ...member) *shape {
	s.members = append(s.members, more...)
	return s
}

func headerShape() *shape {
	return object(
		member{"version", spelled(`^\d+\.\d+\.\d+$`, `three numbers, such as "2.0.0"`), ""},
		member{"kind", oneOf("atom", "flow", "service", "persona", "template", "crystal", "directory", "engine"), ""},
		member{"schema", text(), ""},
		member{"profiles", set(spelled(`^[a-z][a-z0-9-]*/[0-9]+$`, "name/MAJOR")), ""},
	).needing("version", "kind")
}

func metaShape() *shape {
	return texts("author", "license", "domain").and(
		member{"name", text().atLeast(1).atMost(128), ""},
		member{"version", spelled(`^\d+\.\d+\.\d+(-[a-zA-Z0-9.]+)?$`, `three numbers, such as "1.2.0" or "1.2.0-rc.1"`), "The version that `use` ranges match."},
		member{"description", text().atMost(500), ""},
		member{"tags", set(text().atMost(32)).atMost(20), ""},
		member{"labels", mapOf(text()), ""},
	).needing("name")
}

func intentionShape() *shape {
	return object(
		member{"objective", text().atMost(1000), "What is intended, in words."},
		member{"success_criteria", either(text(), list(criterionShape())), "All must pass. Plain text is recorded and not checked."},
	)
}

func criterionShape() *shape {
	hash := spelled(hashSpelling, "64 lowercase hexadecimal digits")
	check := &shape{kinds: jsontree.Object, single: true}
	criterion := either(text(), check)
	criterion.name = "criterion"
	check.and(
		member{"exit", integer().atLeast(0).atMost(255), "The exit status."},
		member{"stdout_contains", text(), "Text that stdout must hold."},
		member{"stdout_matches", text(), "A regular expression that stdout must match."},
		member{"stderr_empty", flag().ruled(onlyTrue), "Nothing on stderr."},
		member{"file_exists", text().atLeast(1), "A path under the working folder."},
		member{"file_sha256", object(member{"path", text().atLeast(1), ""}, member{"hash", hash, ""}).needing("path", "hash"), "The hash of a file under the working folder."},
		member{"sha256", hash, "The hash of stdout."},
		member{"json_schema", &shape{kinds: jsontree.Object | jsontree.String | jsontree.Bool}, "A JSON Schema for stdout, or the path of one."},
		member{"judge", object(
			member{"rubric", text().atLeast(1), ""},
			member{"task_class", oneOf("judge"), ""},
			member{"threshold", number().atLeast(0).atMost(1), ""},
		).needing("rubric"), "A grade by a model."},
		member{"all", list(criterion).atLeast(1), "Each of these passes."},
		member{"any", list(criterion).atLeast(1), "One of these passes."},
		member{"not", criterion, "This does not pass."},
	)
	return criterion
}

func guardrailsShape() *shape {
	return object(
		member{"avoid", list(text()), "A command that holds one of these, as text or /regex/, never starts."},
		member{"require", list(text()), "Stdout must hold each of these, as text or /regex/."},
		member{"limit", object(
			member{"seconds", number().atLeast(0), "Time, after which the step is killed."},
			member{"output_bytes", integer().atLeast(0), "Bytes on one stream, after which the step is killed."},
			member{"retries", integer().atLeast(0), "Further attempts after a failure."},
			member{"tokens", integer().atLeast(1), ""},
			member{"context_tokens", integer().atLeast(1), ""},
			member{"cost_usd", number().atLeast(0), ""},
		), "Limits only tighten on the way down to a step."},
		member{"max_cost_per_call", number().atLeast(0), ""},
		member{"inherit", oneOf("intersect"), ""},
	)
}

func commandShape() *shape { return either(list(text()).atLeast(1), text().atLeast(1)) }

func engineShape() *shape {
	return oneOf("shell", "function", "jos", "llm", "judge", "decompose", "human")
}

func executionShape() *shape {
	return object(
		member{"engine", engineShape(), "The class of engine."},
		member{"run", commandShape(), "A program and its arguments, or a command line when shell is true."},
		member{"shell", flag(), "Run the command line through /bin/sh."},
		member{"cwd", text().atLeast(1), "The working folder, inside the document's own."},
		member{"env", set(spelled(`^[A-Za-z_][A-Za-z0-9_]*$`, "just the variable's name; its value comes from the caller")), "The variables that the step sees. The default is PATH alone."},
		member{"inputs", &shape{kinds: jsontree.Object}, "Values for stdin; in a template, the JSON Schema of its slots."},
		member{"outputs", mapOf(text()), ""},
		member{"on_error", either(oneOf("fail", "continue", "retry"), texts("use").needing("use")), "What a failure leads to."},
		member{"capability", text(), ""},
		member{"flow", list(texts("invoke").needing("invoke")), "The 1.0.0 spelling of the flow main."},
		member{"budget", object(
			member{"max_duration", text().ruled(isDuration), ""},
			member{"max_retries", integer().atLeast(0), ""},
			member{"max_tokens", integer().atLeast(0), ""},
			member{"max_cost_usd", number().atLeast(0), ""},
		), "The 1.0.0 spelling of guardrails.limit."},
		member{"bindings", object(
			member{"mcp", texts("server_url").and(member{"tools", list(text()), ""}), ""},
			member{"a2a", texts("agent_card").and(member{"payload_format", oneOf(".jos"), ""}), ""},
		), ""},
	)
}

func orchestrationShape(definition *shape) *shape {
	gate := object(
		member{"kind", oneOf("auto", "human"), "An automatic gate checks expr; a human gate waits for a person."},
		member{"expr", text(), "A condition on exit, ok and duration_ms."},
		member{"on_fail", spelled(`^(halt|continue|retry|goto:[A-Za-z0-9_.-]+)$`, "halt, continue, retry or goto:STEP"), ""},
	).needing("kind").ruled(autoGateHasExpr)
	return object(
		member{"definitions", mapOf(definition), "The steps, by name."},
		member{"flows", mapOf(object(
			member{"steps", list(text()), "Names of definitions, in order."},
			member{"gates", mapOf(either(text(), gate)), "By step name. A gate comes after its step."},
			member{"description", text(), ""},
			member{"parallel", flag(), "False runs one step at a time."},
			member{"on_error", oneOf("halt", "continue"), "Stop everything at a failure, or run the steps that merely follow it."},
			member{"outputs", text(), "The step whose output is the flow's."},
		).needing("steps")), "The flow named main runs unless another is asked for."},
	)
}

func requirementShape() *shape {
	return texts("name", "version").and(
		member{"kind", oneOf("mcp-server", "artifact", "service"), ""},
		member{"digest", spelled(`^art_[a-f0-9]{64}$`, "the art_ that `jos ids` prints"), ""},
	).needing("kind", "name")
}

func securityShape() *shape {
	return object(
		member{"tier", oneOf("sandbox", "standard", "privileged"), ""},
		member{"permissions", list(text()), "When listed, only these are granted."},
		member{"data_class", oneOf("public", "internal", "pii"), ""},
		member{"require_auth", flag(), ""},
		member{"require_admin", flag(), ""},
	)
}

func integrityShape() *shape {
	return texts("signed_by", "signature", "timestamp").and(
		member{"hash", spelled(`^sha256:[a-f0-9]{64}$`, "sha256: and 64 hexadecimal digits, as `jos seal` does"), ""})
}

func reproducibilityShape() *shape {
	return object(
		member{"class", oneOf("deterministic", "bounded", "stochastic"), ""},
		member{"tolerance", either(number(), texts("metric").and(member{"value", number(), ""}).needing("metric", "value")), ""},
		member{"n_runs", integer().atLeast(1), ""},
	)
}

func crystalShape() *shape {
	return texts("artifact", "inputs_hash", "ctx_class", "engine", "model_id", "output_hash", "output_ref", "receipt", "created").and(
		member{"key", spelled(`^sha256:[0-9a-f]{64}$`, "sha256: and 64 hexadecimal digits"), ""},
		member{"temperature", number(), ""},
		member{"seed", integer(), ""},
		member{"expires", &shape{kinds: jsontree.String | jsontree.Null}, ""},
	).needing("key", "artifact", "output_hash")
}

func onlyTrue(c *checker, v *jsontree.Value, pointer string) {
	if !v.Bool {
		c.fail(v, pointer, "can only be true", `for the opposite, write {"not": {"stderr_empty": true}}`)
	}
}

func isDuration(c *checker, v *jsontree.Value, pointer string) {
	if _, ok := Seconds(v.Text); !ok {
		c.fail(v, pointer, "is not a length of time", `write it as "300ms", "30s", "2m" or "1h"`)
	}
}

func autoGateHasExpr(c *checker, v *jsontree.Value, pointer string) {
	if v.Get("kind").Str() == "auto" && !v.Has("expr") {
		c.fail(v, pointer, "an automatic gate has no expr", `add one, such as "expr": "exit == 0"`)
	}
}

func pinsModel(c *checker, v *jsontree.Value, pointer string) {
	if regexp.MustCompile(`\blatest\b`).MatchString(v.Text) {
		c.fail(v, pointer, "an alias does not pin a model", "name an exact model")
	}
}

// oneForm holds a definition to being one thing: a command, a reference, a
// 1.0.0 step or an inline document.
func oneForm(c *checker, v *jsontree.Value, pointer string) {
	var forms []string
	for _, name := range []string{"run", "use", "type"} {
		if v.Has(name) {
			forms = append(forms, name)
		}
	}
	switch {
	case len(forms) > 1:
		c.fail(v, pointer, "has both "+forms[0]+" and "+forms[1], "keep one of them")
	case len(forms) == 0 && (!v.Has("jos") || !v.Has("meta")):
		c.fail(v, pointer, "does not say what to run", `give it "run", "use" or "type", or make it a whole document with "jos" and "meta"`)
	case len(forms) == 1 && v.Has("execution", "run"):
		c.fail(v.Get("execution", "run"), pointer+"/execution/run", "is a second command beside "+forms[0], "keep one of them")
	}
}
