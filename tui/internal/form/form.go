// Package form is the dialog that asks for a document's flow, input and slots.
// It only turns them into options: whether they will do is the kernel's to say.
// [Ask] puts other questions in the same way.
package form

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/tui/internal/ui"
	"github.com/jos-workstation/jos/tui/internal/widget"
	"github.com/jos-workstation/jos/tui/internal/words"
)

// Form is a [ui.Dialog]. Set its fields before opening it.
type Form struct {
	Look ui.Look
	// Verb is what Enter does.
	Title, Verb string
	Document    kernel.Validation
	// Values fills the fields, and takes what they hold when the form closes.
	Values Values
	// Check is called off the screen's goroutine, and Do once that finds nothing wrong.
	Check func(kernel.PlanOptions) error
	Do    func(kernel.PlanOptions) tea.Cmd

	fields   []*field
	focus    int
	checking bool
	refusal  widget.Text
}

type checkedMsg struct {
	form    *Form
	options kernel.PlanOptions
	err     error
}

// Init fills the fields, and passes over an input that no step names.
func (f *Form) Init() tea.Cmd {
	if f.fields == nil {
		f.fields = fieldsOf(f.Document)
	}
	for _, field := range f.fields {
		text, remembered := f.Values[field.key()]
		if !remembered {
			text = field.initial()
		}
		field.fill(text)
	}
	f.focus = max(slices.IndexFunc(f.fields, func(field *field) bool { return field.role != inputRole || f.Document.TakesInput }), 0)
	return nil
}

// Update takes keys, pasted text and the outcome of its check.
func (f *Form) Update(msg tea.Msg) (cmd tea.Cmd, open bool) {
	switch msg := msg.(type) {
	case checkedMsg:
		if msg.form != f {
			break
		}
		if f.checking = false; msg.err == nil {
			f.remember()
			return f.Do(msg.options), false
		}
		f.refusal.Set(words.Error(f.Look, msg.err))
		f.refusal.Rewind(false)
	case tea.MouseWheelMsg:
		f.refusal.Move(ui.WheelRows(msg))
	case tea.PasteMsg:
		if field := f.fields[f.focus]; !f.checking && !field.isChoice() {
			field.editor.Update(msg)
		}
	case tea.KeyPressMsg:
		if key := msg.String(); key == "esc" || key == "ctrl+c" {
			f.remember()
			return nil, false
		}
		if !f.checking {
			return f.press(msg), true
		}
	}
	return nil, true
}

func (f *Form) press(msg tea.KeyPressMsg) tea.Cmd {
	switch field, key := f.fields[f.focus], msg.String(); {
	case key == "enter":
		return f.check()
	case key == "tab" || key == "down":
		f.focus = around(f.focus+1, len(f.fields))
	case key == "shift+tab" || key == "up":
		f.focus = around(f.focus-1, len(f.fields))
	case key == "pgup" || key == "pgdown":
		f.refusal.Move(ui.KeyRows(key, leastRefusal))
	case !field.isChoice():
		field.editor.Update(msg)
	case key == "right" || key == "l" || key == "space":
		field.chosen = around(field.chosen+1, len(field.Choices))
	case key == "left" || key == "h":
		field.chosen = around(field.chosen-1, len(field.Choices))
	}
	return nil
}

func around(index, count int) int { return (index + count) % count }

func (f *Form) check() tea.Cmd {
	options, err := optionsOf(f.fields)
	f.checking = true
	f.refusal.Set([]string{f.Look.Muted.Render("Checking" + f.Look.Glyphs.Ellipsis)})
	return func() tea.Msg {
		if err == nil {
			err = f.Check(options)
		}
		return checkedMsg{f, options, err}
	}
}

// remember keeps no default, so that an edit of the document's own shows next time.
func (f *Form) remember() {
	clear(f.Values)
	for _, field := range f.fields {
		if field.text() != field.initial() {
			f.Values[field.key()] = field.text()
		}
	}
}

// Hints is the keys that work in the focused field.
func (f *Form) Hints() []ui.Hint {
	hints := []ui.Hint{{Key: "enter", Label: f.Verb}, {Key: "esc", Label: "back"}}
	if len(f.fields) > 1 {
		hints = append(hints, ui.Hint{Key: "tab", Label: "next field"})
	}
	if f.fields[f.focus].isChoice() {
		hints = append(hints, ui.Hint{Key: "left/right", Label: "choose"})
	}
	if f.refusal.More() != "" {
		hints = append(hints, ui.Hint{Key: "pgdown", Label: "scroll"})
	}
	return hints
}
