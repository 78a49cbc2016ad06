// Package schema checks values against the JSON Schemas that documents hold:
// those of criteria and of a template's slots. It never fetches a reference.
package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/jos-workstation/jos/kernel/internal/jsontree"
)

// Schema is a compiled JSON Schema.
type Schema struct{ resolved *jsonschema.Resolved }

// Compile reads a schema, or says why it is none.
func Compile(source *jsontree.Value) (*Schema, error) {
	if err := CheckReferences(source, source); err != nil {
		return nil, err
	}
	var parsed jsonschema.Schema
	if err := json.Unmarshal(source.Compact(), &parsed); err != nil {
		return nil, fmt.Errorf("not a JSON Schema: %w", err)
	}
	resolved, err := parsed.Resolve(nil)
	if err != nil {
		return nil, fmt.Errorf("not a JSON Schema: %w", err)
	}
	return &Schema{resolved}, nil
}

// Check says how a JSON text falls short of the schema, if it does.
func (s *Schema) Check(text []byte) error {
	var instance any
	if err := json.Unmarshal(text, &instance); err != nil {
		return fmt.Errorf("not JSON: %w", err)
	}
	err := s.resolved.Validate(instance)
	if err == nil {
		return nil
	}
	// The library wraps the cause once for each schema on the way down.
	message := err.Error()
	if i := strings.LastIndex(message, "validating "); i >= 0 {
		message = strings.TrimPrefix(message[i+len("validating "):], "root: ")
	}
	return errors.New(message)
}

// CheckReferences finds a $ref under part that names nothing in root, or that
// leads back to itself without going into the value, which would never end.
func CheckReferences(root, part *jsontree.Value) error {
	if ref := part.Get("$ref").Str(); isPointer(ref) && follow(root, ref) == nil {
		return fmt.Errorf("$ref %q does not resolve", ref)
	}
	if part.Has("$ref") && loops(root, part, map[*jsontree.Value]bool{}) {
		return fmt.Errorf("$ref %q leads back to itself", part.Get("$ref").Str())
	}
	for _, item := range part.List() {
		if err := CheckReferences(root, item); err != nil {
			return err
		}
	}
	for _, m := range part.Fields() {
		if m.Name == "const" || m.Name == "enum" || m.Name == "default" || m.Name == "examples" {
			continue
		}
		if err := CheckReferences(root, m.Value); err != nil {
			return err
		}
	}
	return nil
}

// loops walks the keywords that apply to the same value. open holds true for
// the schemas on the current path, and false for those already cleared.
func loops(root, part *jsontree.Value, open map[*jsontree.Value]bool) bool {
	if onPath, seen := open[part]; seen || part == nil {
		return onPath
	}
	open[part] = true
	next := []*jsontree.Value{part.Get("not"), part.Get("if"), part.Get("then"), part.Get("else")}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		next = append(next, part.Get(keyword).List()...)
	}
	for _, m := range part.Get("dependentSchemas").Fields() {
		next = append(next, m.Value)
	}
	for _, keyword := range []string{"$ref", "$dynamicRef"} {
		next = append(next, follow(root, part.Get(keyword).Str()))
	}
	for _, schema := range next {
		if loops(root, schema, open) {
			return true
		}
	}
	open[part] = false
	return false
}

func isPointer(ref string) bool { return ref == "#" || strings.HasPrefix(ref, "#/") }

func follow(root *jsontree.Value, ref string) *jsontree.Value {
	if !isPointer(ref) {
		return named(root, ref)
	}
	pointer, _ := url.PathUnescape(ref) // a bad escape leaves nothing to follow
	at := root
	for _, token := range strings.Split(pointer, "/")[1:] {
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(at.List()) {
			at = at.Items[i]
		} else {
			at = at.Get(strings.NewReplacer("~1", "/", "~0", "~").Replace(token))
		}
	}
	return at
}

// named finds the schema that an anchor or an $id names.
func named(part *jsontree.Value, ref string) *jsontree.Value {
	if ref == "" {
		return nil
	}
	if part.Get("$id").Str() == ref || "#"+part.Get("$anchor").Str() == ref || "#"+part.Get("$dynamicAnchor").Str() == ref {
		return part
	}
	children := part.List()
	for _, m := range part.Fields() {
		children = append(children, m.Value)
	}
	for _, child := range children {
		if found := named(child, ref); found != nil {
			return found
		}
	}
	return nil
}
