package plan

import (
	"path/filepath"
	"strings"

	"github.com/jos-workstation/jos/kernel/internal/fault"
	"github.com/jos-workstation/jos/kernel/internal/jsontree"
)

// definition plans one step definition of the document at owner.
func (b *builder) definition(owner site, name string, written *jsontree.Value) int {
	s := owner.definition(name, written)
	switch kind := written.Get("type").Str(); {
	case written.Has("use"):
		return b.reference(owner, written.Get("use").Text, &s)
	case kind == "http":
		b.refuse(fault.New(fault.Unexecutable, "%s: steps of type http are not available in this kernel", b.place(s, "/type")).
			Try(`jos opens no connection itself: use a command such as ["curl", "-fsS", URL]`))
		return b.failing(name, b.plan.Refusal)
	case kind == "jos":
		return b.otherFile(s, name, written.Get("artifact").Str())
	}
	if broken := s.checkSeal(); broken != nil {
		return b.failing(name, broken)
	}
	return b.unit(s, "")
}

// reference plans what a `use` names. at is the definition that holds it, if any.
func (b *builder) reference(from site, reference string, at *site) int {
	target, unresolved := b.use(from, reference)
	if unresolved != nil {
		return b.failing(reference, unresolved)
	}
	return b.wired(target, at)
}

func (b *builder) otherFile(at site, name, artifact string) int {
	path := artifact
	if !filepath.IsAbs(path) {
		path = filepath.Join(at.file.Dir, artifact)
	}
	if artifact == "" || !exists(path) {
		missing := fault.New(fault.Unexecutable, "%s: no document at %q", b.place(at, "/artifact"), artifact).Try("give a path from the folder of the document that names it")
		if strings.Contains(artifact, "{{") {
			missing.Hint = "which file a step runs is settled before slots have values: name the file itself"
		}
		return b.failing(name, missing)
	}
	file := b.load(path)
	if file == nil {
		return b.failing(name, b.failure)
	}
	if broken := file.CheckSeal(); broken != nil {
		return b.failing(name, broken)
	}
	return b.wired(fileSite(file), &at)
}

// wired plans target as the definition at changes it.
func (b *builder) wired(target site, at *site) int {
	if at == nil {
		return b.unit(target, "")
	}
	b.checkRequirements(*at)
	privileged := b.checkTier(*at)
	for _, fixed := range [][]string{{"intention", "objective"}, {"execution", "engine"}} {
		own := target.value.Get(fixed...).Str()
		if own == "" && fixed[1] == "engine" && target.value.Has("execution", "run") {
			own = "shell"
		}
		if changed := at.value.Get(fixed...); changed != nil && changed.Text != own && changed.Text != "jos" {
			b.problem(*at, changed, jsontree.Pointer("", fixed...), "a use reference may not change "+strings.Join(fixed, "."),
				"a reference may only tighten guardrails and replace success_criteria")
		}
	}
	position := b.unit(target.overriddenBy(at.value), "")
	if from := b.provenances[position]; from.privileged == "" {
		b.provenances[position] = provenance{from.file, privileged}
	}
	return position
}
