package work

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	tea "charm.land/bubbletea/v2"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/themes/termtext"
	"github.com/jos-workstation/jos/tui/internal/dialog"
	"github.com/jos-workstation/jos/tui/internal/form"
	"github.com/jos-workstation/jos/tui/internal/tour"
	"github.com/jos-workstation/jos/tui/internal/ui"
	"github.com/jos-workstation/jos/tui/internal/words"
)

// Verb is a headless command that is too rare for a dialog of its own. It is run
// as it would be from a shell, so what it checks and prints is written only once.
type Verb struct {
	// Words is the verb and its flags. Operands come after the flags that Fields add.
	Words, Operands []string
	Fields          []Field
	// Rehearsed has it run with --dry-run first, and in earnest only on y.
	Rehearsed bool
	// Asks, if set, is what to confirm with y.
	Asks string
	// OfRuns is set if it takes --runs.
	OfRuns bool
}

// Field is a question whose answer is a flag of that name, or else the next operand.
type Field struct {
	form.Question
	// Flag is passed only if its answer is not the default.
	Flag bool
}

// Perform asks what a verb needs, and shows what it prints.
func (w *Work) Perform(title string, verb Verb) ui.Dialog {
	look := w.look
	if runs := w.seat.Env.Runs; verb.OfRuns && runs != "" {
		verb.Words = append(slices.Clip(verb.Words), "--runs="+w.seat.Env.Abs(runs))
	}
	if len(verb.Fields) == 0 {
		return w.report(title, verb)
	}
	questions := make([]form.Question, len(verb.Fields))
	for i, field := range verb.Fields {
		questions[i] = field.Question
	}
	return form.Ask(look, title, "go on", questions, func(answers map[string]string) (tea.Cmd, error) {
		filled := verb.filled(answers)
		if verb.Rehearsed || verb.Asks != "" {
			return say(ui.Open{Dialog: w.report(title, filled)}), nil
		}
		printed, err := w.call(filled)
		return say(w.outcome(title, printed, nil)), err
	})
}

func (v Verb) filled(answers map[string]string) Verb {
	v.Words, v.Operands = slices.Clone(v.Words), slices.Clone(v.Operands)
	for _, field := range v.Fields {
		switch answer := strings.TrimSpace(answers[field.Name]); {
		case field.Flag && answer != field.Default:
			v.Words = append(v.Words, "--"+field.Name+"="+answer)
		case !field.Flag && answer != "":
			v.Operands = append(v.Operands, answer)
		}
	}
	return v
}

// report shows what a verb prints or, if it asks first, what it would do.
func (w *Work) report(title string, verb Verb) ui.Dialog {
	look := w.look
	yes := w.choice("y", "do it", startsNoRun, func(string) []tea.Msg {
		printed, err := w.call(verb)
		return []tea.Msg{w.outcome(title, printed, err)}
	})
	return &dialog.Dialog{Look: look, Title: title, Load: func() dialog.Content {
		if verb.Asks != "" {
			line := "jos " + strings.Join(slices.Concat(verb.Words, verb.Operands), " ")
			return dialog.Content{Lines: words.Sections([]string{verb.Asks}, words.Command(look, line)), Choices: []dialog.Choice{yes}}
		}
		first, choices := verb, []dialog.Choice(nil)
		if verb.Rehearsed {
			first.Words, choices = append(slices.Clip(verb.Words), "--dry-run"), []dialog.Choice{yes}
		}
		printed, err := w.call(first)
		if err != nil {
			return dialog.Content{Lines: strings.Split(printedBy(err), "\n")}
		}
		return dialog.Content{Lines: strings.Split(cmp.Or(printed, "Done."), "\n"), Choices: choices}
	}}
}

// outcome is a notice if one short line tells it, and else a dialog.
func (w *Work) outcome(title, printed string, err error) tea.Msg {
	const longestNotice = 60
	if err != nil {
		printed = printedBy(err)
	} else if !strings.Contains(printed, "\n") && termtext.Width(printed) <= longestNotice {
		return ui.Notice{Text: cmp.Or(printed, "Done")}
	}
	return ui.Open{Dialog: &dialog.Dialog{Look: w.look, Title: title, Content: dialog.Content{Lines: strings.Split(printed, "\n")}}}
}

func printedBy(err error) string { return kernel.AsError(err).Reason }

// call runs jos in the folder on screen. What it printed is safe, and is the error's reason if it failed.
func (w *Work) call(verb Verb) (printed string, err error) {
	args := verb.Words
	if len(verb.Operands) > 0 {
		args = slices.Concat(args, []string{"--"}, verb.Operands)
	}
	env := w.seat.Env
	command := exec.CommandContext(w.ctx, env.Executable, args...)
	command.Dir, command.Env, command.WaitDelay = w.look.Root, env.Environ, grace
	if env.Getenv("JOS_HOME") != "" { // it may be relative to another folder
		command.Env = append(slices.Clip(env.Environ), "JOS_HOME="+w.seat.Home)
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // the terminal is the screen's
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	output, err := command.CombinedOutput()
	lines := strings.Split(strings.TrimRight(string(output), "\n"), "\n")
	for i, line := range lines {
		lines[i] = termtext.Plain(line)
	}
	if printed = strings.Join(lines, "\n"); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return "", &kernel.Error{Reason: cmp.Or(printed, termtext.Plain(err.Error()))}
	}
	return printed, nil
}

// WriteTour writes the examples, unless an earlier tour has.
func (w *Work) WriteTour() {
	root := w.look.Root
	w.do(startsNoRun, func() []tea.Msg {
		if _, err := os.Stat(tour.Document(root)); err != nil {
			if _, err := w.seat.Documents.Tour(filepath.Join(root, tour.Folder)); err != nil {
				return failure(err)
			}
		}
		return []tea.Msg{tour.Begun{}}
	})
}
