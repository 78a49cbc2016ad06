package document

import (
	"strings"

	"github.com/jos-workstation/jos/kernel/internal/jsontree"
)

// Schema is a JSON Schema of the 2.0 and short forms, for editors. It is made
// from the shapes that validate, so the two cannot drift apart; what they check
// beyond shapes, such as cycles, only validation finds.
func Schema() []byte {
	w := schemaWriter{definitions: jsontree.NewObject()}
	full := w.schema(format())
	short := full.Without("required").With(shortMembers(w, full.Get("properties")), "properties")
	schema := jsontree.NewObject().
		With(jsontree.NewText("https://json-schema.org/draft/2020-12/schema"), "$schema").
		With(jsontree.NewText("A .jos document"), "title").
		With(jsontree.NewText("object"), "type").
		With(jsontree.NewTexts("jos"), "if", "required").
		With(jsontree.NewText("object"), "if", "properties", "jos", "type").
		With(full, "then").With(short, "else")
	return schema.With(w.definitions, "$defs").Pretty()
}

// shortMembers adds the short spellings, each with the schema of its 2.0 home.
func shortMembers(w schemaWriter, properties *jsontree.Value) *jsontree.Value {
	anything := jsontree.NewObject()
	for _, name := range []string{"require", "avoid", "done", "intent", "retries", "run", "shell", "cwd", "env", "engine", "inputs", "outputs"} {
		home := format()
		for part := range strings.SplitSeq(homeOf(name), ".") {
			home = home.member(part)
		}
		schema := w.schema(home)
		switch name {
		case "intent":
			schema = jsontree.NewObject().With(jsontree.NewTexts("string", "array"), "type")
		case "done":
			schema = jsontree.NewObject().With(jsontree.NewArray(w.schema(home.either[1].items), w.schema(home.either[1])), "anyOf")
		case "avoid", "require":
			schema = schema.With(jsontree.NewTexts("string", "array"), "type")
		}
		properties = properties.With(schema.With(jsontree.NewText("Short for "+homeOf(name)+"."), "description"), name)
	}
	for _, name := range []string{"limit", "on_error", "sig", "use", "with", "as", "parallel", "kind"} {
		properties = properties.With(anything, name)
	}
	return properties.Without("jos", "meta").With(w.schema(text()), "jos").With(w.schema(metaShape().needing()), "meta")
}

type schemaWriter struct{ definitions *jsontree.Value }

func (w schemaWriter) schema(s *shape) *jsontree.Value {
	if s.name == "" {
		return w.describe(s)
	}
	if !w.definitions.Has(s.name) {
		i := len(w.definitions.Members)
		w.definitions.Members = append(w.definitions.Members, jsontree.Member{Name: s.name, Value: jsontree.NewObject()})
		described := w.describe(s)
		w.definitions.Members[i].Value = described
	}
	return jsontree.NewObject().With(jsontree.NewText("#/$defs/"+s.name), "$ref")
}

func (w schemaWriter) describe(s *shape) *jsontree.Value {
	schema := jsontree.NewObject()
	if s.either != nil {
		alternatives := jsontree.NewArray()
		for _, alternative := range s.either {
			alternatives.Items = append(alternatives.Items, w.schema(alternative))
		}
		return schema.With(alternatives, "anyOf")
	}
	schema = schema.With(typeNames(s), "type")
	bounds := map[jsontree.Kind][2]string{jsontree.Number: {"minimum", "maximum"}, jsontree.String: {"minLength", "maxLength"}, jsontree.Array: {"minItems", "maxItems"}}
	for i, bound := range []*float64{s.least, s.most} {
		if bound != nil {
			schema = schema.With(jsontree.NewNumber(*bound), bounds[s.kinds][i])
		}
	}
	switch {
	case s.enum != nil:
		return schema.With(jsontree.NewTexts(s.enum...), "enum")
	case s.spelling != nil:
		return schema.With(jsontree.NewText(s.spelling.source), "pattern")
	case s.items != nil && s.unique:
		return schema.With(w.schema(s.items), "items").With(jsontree.NewBool(true), "uniqueItems")
	case s.items != nil:
		return schema.With(w.schema(s.items), "items")
	case s.values != nil:
		return schema.With(w.schema(s.values), "additionalProperties")
	case s.members == nil:
		return schema
	case s.required != nil:
		schema = schema.With(jsontree.NewTexts(s.required...), "required")
	}
	for _, m := range s.members {
		member := w.schema(m.shape)
		if m.about != "" {
			member = member.With(jsontree.NewText(m.about), "description")
		}
		schema = schema.With(member, "properties", m.name)
	}
	return schema.With(jsontree.NewObject(), "patternProperties", "^x-").With(jsontree.NewBool(false), "additionalProperties")
}

func typeNames(s *shape) *jsontree.Value {
	var names []string
	for i, name := range [...]string{"null", "boolean", "number", "string", "array", "object"} {
		if name == "number" && s.whole {
			name = "integer"
		}
		if s.kinds&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	if len(names) == 1 {
		return jsontree.NewText(names[0])
	}
	return jsontree.NewTexts(names...)
}
