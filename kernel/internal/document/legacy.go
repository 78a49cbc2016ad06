package document

import (
	"cmp"
	"fmt"

	"github.com/jos-workstation/jos/kernel/internal/jsontree"
)

const legacyPrefix = "x-legacy-"

// expandLegacy normalises a 0.0.7 document. Nothing is dropped: what 2.0 has
// no place for moves to an x-legacy- member.
func (c *checker) expandLegacy(written *jsontree.Value) (doc *jsontree.Value, version string) {
	contract := written.Get("orchestration_contract")
	recorded := jsontree.NewText(formLegacy)
	if contract.Get("version").Is(jsontree.String) {
		recorded = contract.Get("version")
	}
	kind := "atom"
	if len(written.Get("orchestration", "flows").Fields()) > 0 {
		kind = "flow"
	}
	header := jsontree.NewObject().With(jsontree.NewText(currentVersion), "version").With(jsontree.NewText(kind), "kind")
	doc = jsontree.NewObject().With(header, "jos").At(written)
	aside := newSetAside(c, written, doc, "")
	aside.move("orchestration_contract", "version", recorded)
	for _, m := range written.Members {
		switch m.Name {
		case "orchestration_contract":
			if len(contract.Fields()) != 1 || !contract.Get("version").Is(jsontree.String) {
				aside.move(m.Name, m.Name, m.Value)
			}
		case "files":
			if len(m.Value.List()) == 0 {
				aside.move(m.Name, m.Name, m.Value)
			}
		case "guardrails":
			aside.keep(m.Name, c.keptObject(m.Name, c.legacyLimits(m.Value)))
		case "security", "intention", "meta", "tool_policy", "model_policy", "orchestration":
			aside.keep(m.Name, c.keptObject(m.Name, m.Value))
		default:
			aside.sort(m, isExtension(m.Name))
		}
	}
	if meta := doc.Get("meta"); meta == nil || meta.Is(jsontree.Object) && !meta.Has("name") {
		name := jsontree.NewText("legacy")
		if id := written.Get("id_jos"); id.Str() != "" {
			name = id
		}
		doc = doc.With(name, "meta", "name")
	}
	return c.legacyFiles(doc, written.Get("files")), recorded.Text
}

// setAside fills an object with members kept as they are or moved to x-legacy- names.
type setAside struct {
	*checker
	into    *jsontree.Value
	pointer string
	taken   map[string]bool
}

func newSetAside(c *checker, written, into *jsontree.Value, pointer string) setAside {
	taken := map[string]bool{}
	for _, m := range written.Members {
		taken[m.Name] = true
	}
	return setAside{c, into, pointer, taken}
}

func (s setAside) keep(name string, v *jsontree.Value) {
	s.into.Members = append(s.into.Members, jsontree.Member{Name: name, Value: v})
}

func (s setAside) move(from, to string, v *jsontree.Value) {
	if s.taken[legacyPrefix+to] {
		s.mixed(v, jsontree.Pointer(s.pointer, from), from, legacyPrefix+to)
	}
	s.taken[legacyPrefix+to] = true
	s.keep(legacyPrefix+to, v)
}

func (s setAside) sort(m jsontree.Member, stays bool) {
	if stays {
		s.keep(m.Name, m.Value)
	} else {
		s.move(m.Name, m.Name, m.Value)
	}
}

// keptObject sets aside the members that 2.0 does not know. A known member of
// the wrong shape is set aside only where it merely describes: a guard that
// moved would no longer guard.
func (c *checker) keptObject(name string, written *jsontree.Value) *jsontree.Value {
	if !written.Is(jsontree.Object) {
		return written
	}
	kept := jsontree.NewObject().At(written)
	aside := newSetAside(c, written, kept, "/"+name)
	for _, m := range written.Members {
		known := format().member(name).member(m.Name)
		describes := name == "meta" || name == "intention" && m.Name != "success_criteria"
		aside.sort(m, isExtension(m.Name) || known != nil && (!describes || known.accepts(m.Value)))
	}
	return kept
}

func (c *checker) legacyLimits(guardrails *jsontree.Value) *jsontree.Value {
	for _, alias := range [][2]string{{"max_retries", "retries"}, {"timeout_ms", "seconds"}} {
		from, to := alias[0], alias[1]
		v, limit := guardrails.Get(from), guardrails.Get("limit")
		if v == nil {
			continue
		}
		pointer := "/guardrails/" + from
		guardrails = guardrails.Without(from)
		if from == "timeout_ms" && v.Is(jsontree.Number) {
			v = jsontree.NewNumber(v.Number / 1000).At(v)
			if _, err := jsontree.ParseNumber(string(v.Canonical())); err != nil {
				c.fail(v, pointer, "as seconds, "+err.Error(), "give a shorter time")
			}
		}
		c.shape(format().member("guardrails").member("limit").member(to), v, pointer)
		switch declared := limit.Get(to); {
		case declared != nil && string(declared.Canonical()) != string(v.Canonical()):
			c.mixed(v, pointer, from, "limit."+to)
		case limit == nil || limit.Is(jsontree.Object):
			guardrails = guardrails.With(v, "limit", to)
		}
	}
	return guardrails
}

func (c *checker) legacyFiles(doc, files *jsontree.Value) *jsontree.Value {
	orchestration, written := doc.Get("orchestration"), doc.Get("orchestration", "definitions")
	if len(files.List()) == 0 || orchestration != nil && !orchestration.Is(jsontree.Object) || written != nil && !written.Is(jsontree.Object) {
		return doc
	}
	existing := Definitions(doc)
	definitions := cmp.Or(written.Without(), jsontree.NewObject())
	for i, file := range files.Items {
		name, pointer := fmt.Sprintf("file_%d", i+1), jsontree.Index("/files", i)
		definition := jsontree.NewObject().With(jsontree.NewText("jos"), "type").At(file)
		switch {
		case file.Is(jsontree.String):
			definition = definition.With(file, "artifact")
		case file.Is(jsontree.Object):
			definition = definition.With(cmp.Or(file.Get("path"), file.Get("artifact"), file.Get("name")), "artifact").With(file, legacyPrefix+"file")
		default:
			c.fail(file, pointer, "must be a string or an object, not "+file.Kind.Describe(), "name a file")
		}
		if existing[name] != nil {
			c.mixed(file, pointer, fmt.Sprintf("files[%d]", i), "orchestration.definitions."+name)
		}
		definitions.Members = append(definitions.Members, jsontree.Member{Name: name, Value: definition})
	}
	return doc.With(definitions, "orchestration", "definitions")
}
