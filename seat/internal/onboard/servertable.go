package onboard

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// serverTable is the server's entry in Codex's config.toml. As for
// [shellPolicy], the parser says whether an edit changed anything else.
type serverTable struct{}

const serversTable = "mcp_servers"

// tomlServer is the entry, with whatever the user has added to it, and all else that the config says.
type tomlServer struct {
	entry map[string]any
	rest  string
}

func tomlServerOf(text string) (tomlServer, error) {
	all, err := parseTOML[map[string]any](text)
	list, _ := all[serversTable].(map[string]any)
	entry, _ := list[serverName].(map[string]any)
	if delete(list, serverName); list != nil && len(list) == 0 {
		delete(all, serversTable)
	}
	if len(all) == 0 {
		all = nil
	}
	return tomlServer{entry, fmt.Sprintf("%#v", all)}, err
}

func (s tomlServer) heldBy(text string) bool {
	other, err := tomlServerOf(text)
	return err == nil && other.rest == s.rest && slices.Equal(other.members(), s.members())
}

// members is the entry as TOML, a line for each key.
func (s tomlServer) members() []string {
	var text strings.Builder
	_ = toml.NewEncoder(&text).SetTablesInline(true).Encode(s.entry) // it was decoded from TOML
	return strings.FieldsFunc(text.String(), func(r rune) bool { return r == '\n' })
}

// inlineSpellings follow the brace of a list of servers that is written on one line.
func (s tomlServer) inlineSpellings() []string {
	entry := " " + serverName + " = {" + strings.Join(s.members(), ", ") + "}"
	return []string{entry + " ", entry + ","}
}

func (s tomlServer) launch() *launch {
	if s.entry == nil {
		return nil
	}
	l := &launch{env: map[string]string{}, off: s.entry["enabled"] == false}
	args, _ := s.entry["args"].([]any)
	for _, word := range append([]any{s.entry["command"]}, args...) {
		if word, ok := word.(string); ok {
			l.words = append(l.words, word)
		}
	}
	env, _ := s.entry["env"].(map[string]any)
	for name, value := range env {
		l.env[name] = fmt.Sprint(value)
	}
	return l
}

// updated has the program and jos's variables as they should be.
func (s tomlServer) updated(c command) tomlServer {
	entry, env := map[string]any{"args": []any{"serve", "--mcp"}}, map[string]any{}
	maps.Copy(entry, s.entry)
	theirs, _ := entry["env"].(map[string]any)
	maps.Copy(env, theirs)
	for name, value := range c.environment(byName(c.seat)) {
		if env[name] = value; value == "" {
			delete(env, name)
		}
	}
	entry["command"], entry["env"] = c.program, env
	return tomlServer{entry, s.rest}
}

func (serverTable) summary() string { return serverSummary }

func (t serverTable) add(text string, c command) (string, error) {
	now, err := tomlServerOf(text)
	wanted := now.updated(c)
	if err != nil || now.entry != nil && !now.launch().ours() || wanted.heldBy(text) {
		return text, err
	}
	if text, err = t.remove(text, "", c); err != nil {
		return "", err
	}
	eol := lineEnd(text)
	table := "[" + serversTable + "." + serverName + "]" + eol + strings.Join(wanted.members(), eol) + eol
	if edited := text + gapAfter(text) + table; wanted.heldBy(edited) {
		return edited, nil
	}
	for _, brace := range regexp.MustCompile(serversTable+`["']?\s*=\s*\{`).FindAllStringIndex(text, -1) {
		for _, spelling := range wanted.inlineSpellings() {
			if edited := text[:brace[1]] + spelling + text[brace[1]:]; wanted.heldBy(edited) {
				return edited, nil
			}
		}
	}
	return "", errors.New("its " + serversTable + " is not a table")
}

func (serverTable) remove(text, _ string, _ command) (string, error) {
	now, err := tomlServerOf(text)
	if err != nil || !now.launch().ours() {
		return text, err
	}
	candidates := []string{withoutServerTables(text)}
	for _, spelling := range now.inlineSpellings() {
		candidates = append(candidates, strings.Replace(text, spelling, "", 1))
	}
	if i := slices.IndexFunc(candidates, tomlServer{rest: now.rest}.heldBy); i >= 0 {
		return candidates[i], nil
	}
	return "", fmt.Errorf("its %s.%s was rewritten, and must be taken out by hand", serversTable, serverName)
}

// withoutServerTables drops the entry's table and those below it, which Codex
// adds, each with the empty line above it. Lines of comment stay.
func withoutServerTables(text string) string {
	header := regexp.MustCompile(`^\[\s*` + serversTable + `\s*\.\s*["']?` + serverName + `["']?\s*[.\]]`)
	body := strings.TrimPrefix(text, bom)
	var kept []string
	inside := false
	for line := range strings.Lines(body) {
		bare := strings.TrimSpace(line)
		if strings.HasPrefix(bare, "[") {
			if inside = header.MatchString(bare); inside && len(kept) > 0 && strings.TrimSpace(kept[len(kept)-1]) == "" {
				kept = kept[:len(kept)-1]
			}
		}
		if !inside || bare == "" || bare[0] == '#' {
			kept = append(kept, line)
		}
	}
	return text[:len(text)-len(body)] + strings.Join(kept, "")
}

func (serverTable) read(text string, _ command) (installed, error) {
	now, err := tomlServerOf(text)
	return installed{server: now.launch()}, err
}
