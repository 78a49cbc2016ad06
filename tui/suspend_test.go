package tui

import (
	"os/exec"
	"testing"
)

// inShell starts the screen as a job of an interactive shell.
func (d desk) inShell() *terminal {
	shell := d.command()
	path, err := exec.LookPath("bash")
	d.must(err)
	shell.Path, shell.Args, shell.Env = path, []string{"bash", "--norc", "-i"}, append(shell.Env, "PS1=ready> ")
	return d.start(shell).expect("ready>").press(binary + " tui\r")
}

func TestWhileSuspendedNoAgentWaitsAndAfterwardsNothingIsMissed(t *testing.T) {
	d := withRelease(t)
	screen := d.inShell().expect("release.jos plan").press("\x1a").expect("Stopped", "alternate=false")
	d.hook(forcePush)(decides("ask"))
	d.jos("run release.jos", 1, "waiting")
	screen.press("fg\r").expect("alternate=true", "1 waiting for you", "a approve").press("ay").expect("✓ done", "Nothing waits")
	answers := d.hook(forcePush)
	screen.expect("1 waiting for you").press("gay")
	answers(decides("allow"))
	screen.press("q").expect("alternate=false").press("exit\r").exits(0)
}

func TestWithoutAShellSuspendingIsRefused(t *testing.T) {
	d := withRelease(t)
	d.open("tui").expect("release.jos plan").press("\x1a").expect("There is no shell").press("q").exits(0)
}
