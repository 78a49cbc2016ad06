package tui

import (
	"image"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/seat"
	"github.com/jos-workstation/jos/themes"
	"github.com/jos-workstation/jos/tui/internal/action"
	"github.com/jos-workstation/jos/tui/internal/detail"
	"github.com/jos-workstation/jos/tui/internal/documents"
	"github.com/jos-workstation/jos/tui/internal/feed"
	"github.com/jos-workstation/jos/tui/internal/flow"
	"github.com/jos-workstation/jos/tui/internal/form"
	"github.com/jos-workstation/jos/tui/internal/gates"
	"github.com/jos-workstation/jos/tui/internal/policy"
	"github.com/jos-workstation/jos/tui/internal/tickets"
	"github.com/jos-workstation/jos/tui/internal/tour"
	"github.com/jos-workstation/jos/tui/internal/ui"
	"github.com/jos-workstation/jos/tui/internal/widget"
	"github.com/jos-workstation/jos/tui/internal/work"
)

// slot is a pane and its place on the screen.
type slot struct {
	ui.Pane
	right bool
}

type model struct {
	look    ui.Look
	feeds   *feed.Feeds
	work    *work.Work
	actions action.Table
	status  status
	known   known
	tour    *tour.Tour
	// awaited is a document to go to once it is listed.
	awaited  string
	wardrobe wardrobe
	// paneTheme is the panes' copy of the theme. No other goroutine sees it, so it can change in place.
	paneTheme *themes.Theme

	// panes is in the order of their numbers.
	panes     []slot
	documents *documents.Pane
	gates     *gates.Pane
	tickets   *tickets.Pane
	policy    *policy.Pane
	flow      *flow.Pane
	detail    *detail.Pane

	width, height int
	focus         ui.Pane
	zoomed        bool
	// graphemes is set once the terminal has said that it measures text by them.
	graphemes bool
	// dialog or filter, while set, takes the keys.
	dialog ui.Dialog
	filter *widget.Editor
	// dialogAt is where the dialog was last drawn.
	dialogAt image.Point
	// queued is the dialogs that wait for the keys.
	queued []ui.Dialog
	// typed is what each document's form last held.
	typed map[string]form.Values

	// source is the list that last had the focus, and offered what it last had selected.
	source           ui.Source
	offered, subject ui.Subject
	// tick is how long the pending redraw was set for, or 0.
	tick    time.Duration
	leaving bool
}

type tickMsg time.Duration

func newModel(look ui.Look, s *seat.Seat, feeds *feed.Feeds, tasks *work.Work, selected string) *model {
	paneLook := look
	paneLook.Theme = new(*look.Theme)
	m := &model{
		paneTheme: paneLook.Theme, tour: tour.New(look.Root),
		look: look, feeds: feeds, work: tasks, status: status{look: look, seat: s.Identity().Name},
		documents: documents.New(paneLook, selected), gates: gates.New(paneLook), tickets: tickets.New(paneLook), policy: policy.New(paneLook),
		flow: flow.New(paneLook), detail: detail.New(paneLook), typed: map[string]form.Values{},
	}
	m.panes = []slot{{Pane: m.documents}, {Pane: m.gates}, {Pane: m.tickets}, {Pane: m.policy}, {Pane: m.flow, right: true}, {Pane: m.detail, right: true}}
	m.focus, m.source, m.actions = m.documents, m.documents, m.table()
	return m
}

func (m *model) Init() tea.Cmd { return nil }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseMsg:
		cmd = m.input(msg)
	case feed.Scene:
		if msg.Subject == m.subject {
			cmd = m.spread(msg)
		}
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.ModeReportMsg:
		if msg.Mode == ansi.ModeUnicodeCore && (msg.Value.IsSet() || msg.Value == ansi.ModeReset) {
			m.graphemes = true // for good, as in the renderer
		}
	case tickMsg:
		if m.tick == time.Duration(msg) {
			m.tick = 0
		}
	case launch:
		cmd = m.launch(msg)
	case restyled:
		cmd = m.restyle(msg.theme)
	case ui.Open:
		m.queued = append(m.queued, msg.Dialog)
	case tour.Begun:
		m.awaited = tour.Document(m.look.Root)
		cmd = m.spread(msg)
	case work.Touched:
		m.feeds.Recheck(string(msg))
	case ui.Started:
		cmd = m.spread(msg)
		if msg.Document == m.subject.Document {
			m.show(ui.Subject(msg))
		}
	default:
		cmd = m.spread(msg)
	}
	if m.dialog == nil && m.filter == nil && len(m.queued) > 0 {
		cmd, m.queued = tea.Batch(cmd, m.open(m.queued[0])), m.queued[1:]
	}
	if m.awaited != "" && m.filter == nil {
		m.selectAwaited()
	}
	if offered := m.source.Subject(); offered != m.offered {
		m.offered = offered
		m.show(offered)
	}
	m.feeds.Show(feed.Want{Subject: m.subject, Step: m.flow.Step(), Ledger: m.detail.ShowsLedger()})
	return m, tea.Batch(cmd, m.keepTime())
}

// spread gives a message to all that may care.
func (m *model) spread(msg tea.Msg) tea.Cmd {
	for _, pane := range m.panes {
		pane.Update(msg)
	}
	m.known.update(msg)
	m.tour.Update(msg)
	return tea.Batch(m.status.update(msg), m.toDialog(msg))
}

func (m *model) show(subject ui.Subject) {
	if subject != m.subject {
		m.subject = subject
		for _, pane := range m.panes {
			pane.Update(subject)
		}
	}
}

func (m *model) focusOn(pane ui.Pane) {
	m.focus = pane
	if pane == m.tickets || pane == m.policy {
		m.detail.ShowRecord()
	} else if pane == m.flow && m.subject.IsRecord() {
		m.detail.ShowOutput()
	}
	if source, ok := pane.(ui.Source); ok {
		// An empty list leaves on screen what was there.
		if m.source, m.offered = source, source.Subject(); m.offered != (ui.Subject{}) {
			m.show(m.offered)
		}
	}
}

func (m *model) open(dialog ui.Dialog) tea.Cmd {
	m.dialog = dialog
	return dialog.Init()
}

func (m *model) toDialog(msg tea.Msg) tea.Cmd {
	dialog := m.dialog
	if dialog == nil {
		return nil
	}
	cmd, open := dialog.Update(msg)
	if !open && m.dialog == dialog { // or else its choice has opened another
		m.dialog = nil
	}
	return cmd
}

// keepTime asks for a redraw only while something on screen ages.
func (m *model) keepTime() tea.Cmd {
	var tick time.Duration
	switch {
	case m.flow.Scene().State.Status == kernel.Running:
		tick = 500 * time.Millisecond
	case m.gates.CountsDown():
		tick = time.Second
	case len(m.gates.Waiting()) > 0 || m.tickets.Ages():
		tick = 30 * time.Second
	}
	if tick == 0 || m.tick != 0 && m.tick <= tick {
		return nil
	}
	m.tick = tick
	return tea.Tick(tick, func(time.Time) tea.Msg { return tickMsg(tick) })
}

func (m *model) View() tea.View {
	view := tea.View{AltScreen: true, MouseMode: tea.MouseModeCellMotion, ReportFocus: true, WindowTitle: m.status.windowTitle()}
	view.BackgroundColor, view.ForegroundColor = m.look.Background, m.look.Foreground
	if m.width <= 0 || m.height <= 0 {
		return view
	}
	rows := slices.Concat([]string{m.status.header(m.width)}, m.body(), m.guide(), []string{""})[:m.height]
	if m.dialog != nil {
		view.Cursor = m.overlay(rows)
	}
	footer, cursor := m.footer()
	if copy(rows[max(len(rows)-len(footer), 0):], footer); cursor != nil {
		view.Cursor = cursor
	}
	if view.Content = strings.Join(rows, "\n"); !m.graphemes {
		view.Content = widget.PlainEmoji(view.Content)
	}
	return view
}
