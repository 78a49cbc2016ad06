package onboard

import (
	"fmt"
	"path/filepath"
	"slices"
)

// trust reads what Codex has noted about jos's PreToolUse entry. Only Codex can
// tell whether the note is about the entry as it is now.
func (e exam) trust() Finding {
	untrusted := Found(Warning, "Codex has no note that you trust the hook").Try("%s", e.advice)
	file, loadErr := load(filepath.Join(e.folder, "config.toml"))
	config, configErr := parseTOML[codexConfig](file.Text)
	d, hooksErr := parseJSONC(e.text)
	if loadErr != nil || configErr != nil || hooksErr != nil {
		return untrusted
	}
	for group, item := range d.root.at("hooks", "PreToolUse").children() {
		place := slices.IndexFunc(item.at("hooks").children(), func(n node) bool { return n.at("command").literal() == e.line })
		switch state := config.Hooks.State[fmt.Sprintf("%s:pre_tool_use:%d:%d", e.hooks, group, place)]; {
		case state.Enabled != nil && !*state.Enabled:
			return Found(Broken, "the hook is switched off in Codex").Try("start codex, type /hooks, and switch it on")
		case state.TrustedHash != "":
			return Found(Sound, "you trusted the hook; after a change to it, do so again in /hooks")
		}
	}
	return untrusted
}
