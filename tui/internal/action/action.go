// Package action is the one table from which keys are handled, the footer is
// filled and the help is written.
package action

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/jos-workstation/jos/themes"
	"github.com/jos-workstation/jos/themes/termtext"
	"github.com/jos-workstation/jos/tui/internal/ui"
)

// Action is one thing that a key does.
type Action struct {
	// Name is a word or two, as the footer shows it.
	Name string
	Keys []string
	// Panes names those in which the keys work. With none, they work everywhere.
	Panes []string
	// When says whether the action applies now; nil is always. Otherwise is what to say if not.
	When      func() bool
	Otherwise string
	// Help describes the action, and Command does the same with no screen.
	Help, Command string
	// Quiet keeps the action out of the footer.
	Quiet bool
	Do    func(key string) tea.Cmd
}

func (a Action) in(pane string) bool { return len(a.Panes) == 0 || slices.Contains(a.Panes, pane) }

func (a Action) applies() bool { return a.When == nil || a.When() }

// Group is actions under one heading of the help.
type Group struct {
	Title   string
	Actions []Action
}

// Table is all actions, the most pressing first.
type Table []Group

func (t Table) in(pane string) []Action {
	var actions []Action
	for _, group := range t {
		for _, action := range group.Actions {
			if action.in(pane) {
				actions = append(actions, action)
			}
		}
	}
	return actions
}

// Press does what a key does in a pane. If it does nothing just now, refusal may say why.
func (t Table) Press(pane, key string) (cmd tea.Cmd, refusal string) {
	for _, action := range t.in(pane) {
		if !slices.Contains(action.Keys, key) {
			continue
		}
		if action.applies() {
			return action.Do(key), ""
		}
		refusal = action.Otherwise
	}
	return nil, refusal
}

// Hints lists what can be done in a pane now.
func (t Table) Hints(pane string) []ui.Hint {
	var hints []ui.Hint
	for _, action := range t.in(pane) {
		taken := slices.ContainsFunc(hints, func(hint ui.Hint) bool { return hint.Key == action.Keys[0] })
		if !action.Quiet && !taken && action.applies() {
			hints = append(hints, ui.Hint{Key: action.Keys[0], Label: action.Name})
		}
	}
	return hints
}

// Help writes a line for each action, with its command beside it.
func (t Table) Help(theme *themes.Theme) []string {
	const keysWidth, helpWidth = 14, 38
	var lines []string
	for _, group := range t {
		lines = append(lines, theme.Title.Render(group.Title))
		for _, action := range group.Actions {
			line := theme.Key.Render(termtext.Fit(strings.Join(action.Keys, " "), keysWidth, "")) + " " + action.Help
			if action.Command != "" {
				line += strings.Repeat(" ", max(helpWidth-len(action.Help), 1)) + theme.Muted.Render(action.Command)
			}
			lines = append(lines, line)
		}
		lines = append(lines, "")
	}
	return lines
}
