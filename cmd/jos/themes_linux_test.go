package main

import "testing"

func TestATerminalGetsTheChosenThemeWithoutItsBackground(t *testing.T) {
	d := newDesk(t)
	d.flow(shell("greet", "echo hello"))
	screen := d.onTerminal([]string{"JOS_THEME=dark", "TERM=xterm-256color", "COLORTERM=truecolor"}, "run", "flow.jos")
	screen.shows("✓ done")
	d.wantMatch(screen.output(), `\x1b\[38;2;[\d;]+m✓`)
	d.wantNoMatch(screen.output(), `\x1b\]11;|\x1b\[(1;)?48;`)
}

func TestABadThemeWarnsOnceAndTheVerbGoesOn(t *testing.T) {
	d := newDesk(t)
	d.flow(shell("greet", "echo hello"))
	screen := d.onTerminal([]string{"JOS_THEME=drak"}, "run", "flow.jos")
	screen.shows(`(?s)no theme "drak".*did you mean "dark".*✓ done`)
	d.wantNoMatch(screen.output(), `(?s)drak.*drak`)
}
