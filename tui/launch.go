package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/tui/internal/form"
	"github.com/jos-workstation/jos/tui/internal/words"
)

// launch is a wish to run a document, on its way from a key to the run.
type launch struct {
	dry, alwaysAsk, sandboxed bool
	document                  string
	validation                kernel.Validation
}

// inspect reads the document anew to learn what it asks for: the scene may be of an old run.
func (m *model) inspect(wish launch) tea.Cmd {
	tasks := m.work
	wish.document = m.subject.Document
	return func() tea.Msg {
		wish.validation = tasks.Validate(wish.document)
		return wish
	}
}

func (m *model) launch(wish launch) tea.Cmd {
	title, verb, do := "Run ", "run", m.run
	if wish.dry {
		title, verb, do = "Dry run of ", "dry run", m.dryRun
	}
	if wish.sandboxed {
		title, do = "Run in the sandbox ", func(document string, options kernel.PlanOptions) tea.Cmd {
			options.Sandbox = true
			return m.run(document, options)
		}
	}
	asks := wish.alwaysAsk || form.Needed(wish.validation)
	switch {
	case (asks || wish.dry) && (m.dialog != nil || m.filter != nil):
		return nil // a later key has taken the keyboard
	case !asks:
		return do(wish.document, kernel.PlanOptions{})
	case m.typed[wish.document] == nil:
		m.typed[wish.document] = form.Values{}
	}
	tasks := m.work
	return m.open(&form.Form{
		Look: m.look, Title: title + words.Path(m.look, wish.document), Verb: verb,
		Document: wish.validation, Values: m.typed[wish.document],
		Check: func(options kernel.PlanOptions) error { return tasks.Check(wish.document, options) },
		Do:    func(options kernel.PlanOptions) tea.Cmd { return do(wish.document, options) },
	})
}

// run is the one way to a new run.
func (m *model) run(document string, options kernel.PlanOptions) tea.Cmd {
	m.work.Start(document, options)
	m.detail.ShowOutput()
	if m.filter == nil && (m.zoomed || m.width < twoColumns) {
		m.focusOn(m.flow)
	}
	return nil
}

func (m *model) dryRun(document string, options kernel.PlanOptions) tea.Cmd {
	return m.open(m.work.DryRun(document, options))
}
