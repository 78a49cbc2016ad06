package onboard

import (
	_ "embed"
	"errors"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

//go:embed plugin.js
var pluginSource string

// plugin is a module for opencode, which has no command hooks. The whole file is jos's.
type plugin struct{}

func (plugin) summary() string { return "a plugin, " + seatVariable }

func isPlugin(text string) bool { return strings.Contains(text, "// Written by `jos onboard`") }

func (plugin) add(text string, c command) (string, error) {
	if strings.Trim(text, blanks) != "" && !isPlugin(text) {
		return "", errors.New("it is a plugin that jos did not write")
	}
	return strings.NewReplacer("COMMAND", string(encode(c.line())), "HOOK_SECONDS", strconv.Itoa(hookSeconds), "PROMPT_SECONDS", strconv.Itoa(promptSeconds)).Replace(pluginSource), nil
}

func (plugin) remove(text, _ string, _ command) (string, error) {
	if isPlugin(text) {
		return "", nil
	}
	return text, nil
}

func (plugin) read(text string, c command) (installed, error) {
	_, rest, _ := strings.Cut(text, "\nconst command = ")
	quoted, _, _ := strings.Cut(rest, "\n")
	var line string
	_ = json.Unmarshal([]byte(strings.TrimRight(quoted, ";\r")), &line) // unread, it is no line of jos's
	if _, ours := c.parse(line); !ours {
		return installed{missing: []string{"tool.execute.before"}}, nil
	}
	return installed{line: line, seat: "opencode"}, nil
}
