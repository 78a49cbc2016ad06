package form

import (
	"cmp"
	"encoding/json"

	tea "charm.land/bubbletea/v2"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/tui/internal/ui"
)

// Question is a field that belongs to no document: one of Choices, or else a line of text.
type Question struct {
	Name, About, Default string
	Choices              []string
}

// Ask makes a form of questions. submit gets the answers by name, off the
// screen's goroutine. Its error keeps the form open, with all that was typed.
func Ask(look ui.Look, title, verb string, questions []Question, submit func(answers map[string]string) (tea.Cmd, error)) *Form {
	form := &Form{Look: look, Title: title, Verb: verb, Values: Values{}}
	for _, question := range questions {
		slot := kernel.Slot{Name: question.Name, Description: question.About, Type: "string"}
		if question.Default != "" {
			slot.Default = quote(question.Default)
		}
		for _, choice := range question.Choices {
			slot.Choices = append(slot.Choices, quote(choice))
		}
		form.fields = append(form.fields, slotField(slot, answerRole))
	}
	var then tea.Cmd
	form.Check = func(options kernel.PlanOptions) (err error) {
		var answers map[string]string
		if err = json.Unmarshal([]byte(cmp.Or(options.With, "{}")), &answers); err == nil {
			then, err = submit(answers)
		}
		return err
	}
	form.Do = func(kernel.PlanOptions) tea.Cmd { return then }
	return form
}
