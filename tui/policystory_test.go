package tui

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const forcePush = "git push --force origin main"

// hook has a line judged as Claude Code would. answers waits for the reply, which must have every text, or with none be empty.
func (d desk) hook(line string) (answers func(texts ...string)) {
	command, err := json.Marshal(line)
	d.must(err)
	var reply strings.Builder
	hook := d.command("hook")
	hook.Stdout, hook.Stdin = &reply, strings.NewReader(fmt.Sprintf(
		`{"session_id":"s","cwd":%q,"hook_event_name":"PreToolUse","tool_use_id":"t1","tool_name":"Bash","tool_input":{"command":%s}}`, d.dir, command))
	d.must(hook.Start())
	d.t.Cleanup(func() {
		_ = hook.Process.Kill() // most have ended
		_ = hook.Wait()
	})
	return func(texts ...string) {
		d.t.Helper()
		d.must(hook.Wait())
		for _, text := range texts {
			if !strings.Contains(reply.String(), text) {
				d.t.Fatalf("%s is not in the reply: %s", text, &reply)
			}
		}
		if len(texts) == 0 && strings.Contains(reply.String(), "permissionDecision") {
			d.t.Fatalf("the call did not just pass: %s", &reply)
		}
	}
}

func decides(verdict string) string { return `"permissionDecision":"` + verdict + `"` }

func TestTwoKeysLetAnAgentsForcePushThrough(t *testing.T) {
	d := repository(t)
	screen := d.open("tui").expect("check.jos plan", "`jos onboard`")
	answers := d.hook(forcePush)
	screen.expect("bells=1", "◆ claude: git", "◆ ask claude      waiting", "a approve").press("ay")
	answers(decides("allow"))
	screen.expect("◆ ask claude     approved").press("4").expect("approved by", "$ "+forcePush, "git-force-push", "gate_")
	screen.press("2]").expect("claude asks to run:", "✓ approved by").press("q").exits(0)
}

func TestARejectionsReasonReachesTheAgent(t *testing.T) {
	d := repository(t)
	screen := d.open("tui").expect("`jos onboard`").press("4")
	answers := d.hook(forcePush)
	screen.expect("x reject", "waiting for you").press("x").expect("Reason:", "$ "+forcePush, "seat      claude", "folder", "ticket    none", "git-force-push")
	screen.press("open a pull request\r")
	answers(decides("deny"), "open a pull request")
	screen.expect("rejected by").press("q").exits(0)
}

func TestAfterQuittingTheRunnerAsks(t *testing.T) {
	d := repository(t)
	d.open("tui").expect("`jos onboard`").press("q").exits(0)
	d.hook(forcePush)(decides("ask"))
	d.open("tui").expect("◆ ask claude     prompted", "Nothing waits").press("q").exits(0)
}

func TestAllowALineInFutureAndTakeThatBack(t *testing.T) {
	d, line := repository(t), "rm -rf /srv/cache"
	screen := d.open("tui").expect("`jos onboard`").press("4")
	d.hook(line)(decides("deny"))
	screen.expect("A allow").press("A").expect("$ "+line, "y this very line").press("\rn").expect("A allow")
	d.hook(line)(decides("deny"))
	screen.press("A").expect("y this very line").press("y").expect("Allowed this very line")
	d.hook(line)()
	screen.expect("✓ allow claude").press("L").expect("▸ "+line, "x remove").press("x").expect("Removed allow_")
	d.hook(line)(decides("deny"))
	screen.press("q").exits(0)
}

func TestTryingRunsNothingAndAPauseShows(t *testing.T) {
	d := repository(t)
	screen := d.open("tui").expect("`jos onboard`").press("4ttouch published\r").expect("✓ allow  no rule")
	screen.press("\x15"+forcePush+"\r").expect("◆ ask", "git-force-push", "safer").press("\x03Py").expect("guard paused")
	d.published(false)
	d.hook(forcePush)()
	screen.expect("◆ ask claude       paused", "P unpause").press("P").expect("resumed the guard")
	d.open("tui").expect("resumed the guard").press("4j").expect("only logged").press("T").expect("Try a command", "◆ ask", "safer").press("\x03q").exits(0)
	screen.press("q").exits(0)
}

func TestAGuardrailsDenialShowsWithItsRun(t *testing.T) {
	d := repository(t)
	d.write("trespass.jos", `{"jos": "2.0.0", "intent": "Trespass", "avoid": ["published"], "run": ["touch", "published"]}`)
	screen := d.open("tui").expect("`jos onboard`")
	if output, err := d.command("run", "trespass.jos").CombinedOutput(); err == nil {
		t.Fatalf("the run went through:\n%s", output)
	}
	screen.expect("✗ deny").press("4").expect("the kernel stopped it", "$ touch published", "avoid", "Flow trespass.jos")
	screen.press("A").expect("No rule of the guard").press("q").exits(0)
	d.published(false)
}

func TestEscapesInACommandStayText(t *testing.T) {
	d := repository(t)
	screen := d.open("tui").expect("`jos onboard`").press("4")
	answers := d.hook(forcePush + " '\x1b]0;owned\a\x1b[2J\r\u202e'")
	screen.expect(`'\x1b]0;owned\a\x1b[2J\r\u202e'`, "bells=1", "title=(1 waiting) jos shop", "x reject").keepsItsBorders()
	screen.press("x").expect("Reason:", `owned\a\x1b[2J\r\u202e'`).press("no\r")
	answers(decides("deny"))
	screen.press("q").exits(0)
}

func TestTheGuardsFolderCanBeRemoved(t *testing.T) {
	d := repository(t)
	screen := d.open("tui").expect("`jos onboard`")
	d.must(os.RemoveAll(filepath.Join(d.home, "policy")))
	screen.expect("followed again")
	answers := d.hook(forcePush)
	screen.expect("◆ ask claude      waiting", "a approve").press("ay")
	answers(decides("allow"))
	screen.press("q").exits(0)
}
