// Package uitest helps tests to draw panes and compare their frames.
package uitest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/themes"
	"github.com/jos-workstation/jos/tui/internal/ui"
)

// Now is the time on the clock of [Look].
func Now() time.Time { return time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC) }

// Look has no colour, a stopped clock and /shop for its root.
func Look() ui.Look { return ui.Look{Theme: themes.Default(themes.Options{}), Now: Now, Root: "/shop"} }

// Key is a press of a named key, or of one character.
func Key(name string) tea.KeyPressMsg {
	named := map[string]rune{"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "left": tea.KeyLeft, "right": tea.KeyRight, "backspace": tea.KeyBackspace}
	if code, ok := named[name]; ok {
		return tea.KeyPressMsg{Code: code}
	}
	return tea.KeyPressMsg{Code: []rune(name)[0], Text: name}
}

// Frame fails unless rows are as drawn in want, which starts on a line of its own. Trailing spaces do not count.
func Frame(t *testing.T, rows []string, want string) {
	t.Helper()
	var got string
	for _, row := range rows {
		got += "\n" + strings.TrimRight(row, " ")
	}
	if got != want {
		t.Errorf("got:%s\nwant:%s", got, want)
	}
}

// Flow is the text of a document, given the members of its definitions and of its main flow.
func Flow(name, definitions, main string) string {
	return `{"jos": {"version": "2.0.0", "kind": "flow"}, "meta": {"name": "` + name + `"}, "intention": {"objective": "Ship it"},
"orchestration": {"definitions": {` + definitions + `}, "flows": {"main": {` + main + `}}}}`
}

// Plan is the state in which a run of a document would begin.
func Plan(t *testing.T, document string) kernel.State {
	t.Helper()
	path := filepath.Join(t.TempDir(), "document.jos")
	if err := os.WriteFile(path, []byte(document), 0o600); err != nil {
		t.Fatal(err)
	}
	plan, err := kernel.Load(path, kernel.PlanOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return plan.State()
}
