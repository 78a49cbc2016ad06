// Package ui is what the root model, its panes and its dialogs agree on.
package ui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/jos-workstation/jos/seat"
	"github.com/jos-workstation/jos/themes"
)

// Look is what drawing needs besides the data.
type Look struct {
	*themes.Theme
	ASCII bool
	Now   func() time.Time
	// Root is the folder that paths are shown from, and Home the user's.
	Root, Home string
	// Keys is the user's own, by the action's name in the config.
	Keys map[string][]string
}

// KeyOf is what to press for an action whose key is usual unless the user has changed it.
func (l Look) KeyOf(action, usual string) string {
	switch keys, changed := l.Keys[action]; {
	case !changed:
		return usual
	case len(keys) == 0:
		return ":" + action
	default:
		return keys[0]
	}
}

// Subject is what the right side of the screen shows: a document, a ticket, a
// gate or a decision of the guard, and the run that goes with it, if one does.
type Subject struct {
	Document string
	// Run is the run's folder.
	Run    string
	Gate   string
	Ticket string
	// Decision is whole, since the log cannot be asked for one.
	Decision seat.Decision
}

// IsRequest reports whether the subject is a gate with no run behind it.
func (s Subject) IsRequest() bool { return s.Gate != "" && s.Run == "" }

// IsDecision reports whether the subject is one.
func (s Subject) IsDecision() bool { return s.Decision.ID != "" }

// IsRecord is true of a ticket and of a decision, whose run is only there to look at.
func (s Subject) IsRecord() bool { return s.Ticket != "" || s.IsDecision() }

// Pane is one box on the screen. None of its methods waits for anything.
type Pane interface {
	Name() string
	// Title follows the name in the top border, and Remark goes in the bottom one. What is wider than width is cut.
	Title(width int) string
	Remark(width int) string
	// Update takes in data. Keys reach a pane through the action table.
	Update(tea.Msg)
	// Rows is how many the pane could fill.
	Rows() int
	View(width, height int) []string
	Move(by int)
	// Click is given a row inside the box, or -1 and a column of the title.
	Click(column, row int)
	// Copy is the text for the clipboard, and what to call it.
	Copy() (text, what string)
}

// Source is a pane whose selection can be the [Subject].
type Source interface {
	Pane
	Subject() Subject
}

// Filtered is a pane that `/` narrows.
type Filtered interface {
	Filter() string
	SetFilter(text string)
}

// Listed is a pane with a cursor, which is at a row from 0 of so many.
type Listed interface{ Place() (at, of int) }

// Tabbed is a pane with tabs.
type Tabbed interface{ Turn(by int) }

// Dialog takes all keys for as long as it is open.
type Dialog interface {
	Init() tea.Cmd
	// Update gets every message, and says whether the dialog stays open. A click's place is counted from the box's corner.
	Update(tea.Msg) (cmd tea.Cmd, open bool)
	// View draws a box of this width and at most this height. The cursor, if any, is within it.
	View(width, height int) ([]string, *tea.Cursor)
	// Hints is the keys for the footer.
	Hints() []Hint
}

// Hint is a key and what it does.
type Hint struct{ Key, Label string }

// Notice is a message for the footer: Err if there is one, or else Text.
type Notice struct {
	Text string
	Err  error
}

// Started says that this process has begun a run of a document.
type Started Subject

// Checking says that this process has begun a run of a ticket's check.
type Checking Subject

// Open asks for a dialog, which waits its turn if another has the keys.
type Open struct{ Dialog Dialog }

// Filed is the id of a ticket that was filed from this screen.
type Filed string
