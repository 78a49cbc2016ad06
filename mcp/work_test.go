package mcp

import (
	"context"
	"encoding/json"
	"os/user"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func gateIn(text string) string { return regexp.MustCompile(`gate_[0-9a-f]+`).FindString(text) }

// begin starts a call that reports progress, and returns how to cancel it and how to await its text.
func (c client) begin(tool, arguments string) (cancel func(), result <-chan string) {
	ctx, cancel := context.WithCancel(c.context())
	params, text := &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}, make(chan string, 1)
	params.SetProgressToken("p")
	go func() {
		if result, err := c.CallTool(ctx, params); err != nil {
			text <- err.Error()
		} else {
			text <- result.Content[0].(*sdk.TextContent).Text
		}
	}()
	return cancel, text
}

func (c client) nextProgress() string {
	c.t.Helper()
	select {
	case message := <-c.progress:
		return message
	case <-c.context().Done():
		c.t.Fatal("no progress was sent")
		return ""
	}
}

func TestACallerIsNamedByItsClientAndIsNeverAPerson(t *testing.T) {
	d := newDesk(t).with("JOS_MCP_TOOLS=all")
	account, err := user.Current()
	d.must(err)
	d.jos("seat add carol --person", 0)
	for client, want := range map[string]string{"claude-code": "claude", "My Editor 2": "my-editor-2", "": "mcp", "carol": "carol-mcp"} {
		d.serve(client).does("jos_seat", `{}`, `"name":"`+want+`","person":false`)
	}
	for name, want := range map[string]string{"alice": "alice", "carol": "carol-mcp", account.Username: account.Username + "-mcp"} {
		d.with("JOS_SEAT="+name).serve("other").does("jos_seat", `{}`, `"name":"`+want+`","person":false`)
	}
}

func TestTwoSeatsShareADecisionAndMail(t *testing.T) {
	d := newDesk(t)
	alice, bob := d.serve("alice"), d.serve("bob")
	ticket := `"ticket": "` + d.member(alice.does("jos_file", `{"title": "Pick a fuse", "type": "decision", "body": "It blows."}`), "id") + `"`
	bob.does("jos_start", `{}`, `"seat":"bob"`, "Pick a fuse")
	alice.does("jos_sitting", `{`+ticket+`}`, "It blows.")
	bob.refuses("jos_claim", `{`+ticket+`}`, "alice")
	alice.does("jos_options", `{`+ticket+`, "options": ["keep", "drop"]}`, `["keep","drop"]`)
	alice.does("jos_note", `{`+ticket+`, "text": "one file"}`)
	bob.does("jos_recall", `{`+ticket+`}`, "one file")
	bob.refuses("jos_vote", `{`+ticket+`, "for": "burn"}`, "keep, drop")
	alice.does("jos_vote", `{`+ticket+`, "for": "keep"}`)
	bob.does("jos_vote", `{`+ticket+`, "for": "keep"}`)
	bob.does("jos_consensus", `{`+ticket+`}`, `"settled":true,"winner":"keep"`)
	alice.does("jos_release", `{`+ticket+`}`)
	bob.does("jos_ready", `{}`, "Pick a fuse")
	message := d.member(alice.does("jos_send", `{"to": "bob", "text": "yours"}`), "id")
	bob.does("jos_inbox", `{"new": true}`, "yours")
	bob.does("jos_inbox", `{"new": true}`, `"items":[]`)
	bob.does("jos_reply", `{"message": "`+message+`", "text": "thanks"}`, `"to":"alice"`)
}

func TestAnApprovalIsAwaitedOrAskedAboutAgain(t *testing.T) {
	d := newDesk(t)
	c := d.serve("bot")
	_, result := c.begin("jos_request_approval", `{"question": "Drop the table?", "detail": "It has 3 rows."}`)
	gate := gateIn(c.nextProgress())
	d.jos("gates "+gate, 0, "Drop the table?", "It has 3 rows.", "bot")
	d.with("JOS_SEAT=bot").jos("approve "+gate, 1, "is for persons")
	d.jos("approve "+gate, 0)
	d.has(<-result, `"status":"approved"`)

	gate = gateIn(c.does("jos_request_approval", `{"question": "Drop the table?", "wait_seconds": 1}`, `"status":"waiting"`))
	d.jos("reject "+gate+" --reason no-backup", 0)
	c.does("jos_request_approval", `{"gate": "`+gate+`"}`, `"status":"rejected"`, "no-backup")
	d.jos("gates --json", 0, "[]")
	c.refuses("jos_request_approval", `{}`, "either")
	c.refuses("jos_request_approval", `{"gate": "gate_none"}`, "no gate")
}

func TestARuleHoldsOnceApprovedAndOnlyInItsProject(t *testing.T) {
	d := newDesk(t)
	c := d.serve("bot", "--allow-shell")
	const rule = `{"name": "no-touch", "command": "touch", "verdict": "deny", "reason": "it makes litter"}`
	d.jos("reject "+gateIn(c.does("jos_rule", rule, "waiting")), 0)
	gate := gateIn(c.does("jos_rule", rule))
	c.does("jos_guard_check", `{"command": "touch x"}`, `"verdict":"allow"`)
	d.jos("gates "+gate, 0, "no-touch", "deny", "it makes litter")
	d.jos("approve "+gate, 0)
	d.jos("gates --json", 0, "[]")
	c.does("jos_guard_check", `{"command": "touch x"}`, `"verdict":"deny"`)
	c.refuses("run_command", `{"command": "touch", "args": ["x"]}`, "no-touch", "it makes litter")
	c.refuses("list_files", `{"path": "x"}`, "no file")
	d.jos("guard rules no-touch", 0, "approved by")
	c.refuses("jos_rule", rule, "already")
	c.refuses("jos_rule", `{"name": "free", "command": "*", "verdict": "allow", "reason": "x"}`, "enum")

	d.write("../other/file", "")
	d.serve("bot", "--root", "../other").does("jos_guard_check", `{"command": "touch x"}`, `"verdict":"allow"`)
	d.jos("guard allow --rule no-touch", 0)
	c.does("run_command", `{"command": "touch", "args": ["x"]}`)
}

func TestFinishRunsOnlyACheckThatAPersonPinned(t *testing.T) {
	d := newDesk(t)
	c := d.serve("bot")
	id := d.member(c.does("jos_file", `{"title": "Fill the cart", "done": "check.jos"}`), "id")
	ticket := `{"ticket": "` + id + `"}`
	c.does("jos_claim", ticket)
	c.refuses("jos_finish", ticket, "no person pinned", "jos edit "+id+" --done check.jos")
	c.does("list_processes", `{}`, `"items":[]`)
	d.serve("bot", "--allow-run").refuses("jos_finish", ticket, "did not pass", "the cart is empty")
	d.jos("edit "+id+" --done check.jos", 0)
	c.refuses("jos_finish", ticket, "did not pass", "the cart is empty")
	d.write("test.sh", "echo full\n")
	deed := d.member(c.does("jos_finish", ticket, `"status":"finished"`), "deed")
	c.does("jos_read_run", `{"run": "`+deed+`"}`, `"status":"done"`, "full")
	c.refuses("jos_read_run", `{"run": "`+d.home+`/.jos/runs/`+deed+`"}`, "names no run")
}

func TestARunParksAtItsGate(t *testing.T) {
	d := newDesk(t)
	d.write("ship.jos", `{"jos": {"version": "2.0.0", "kind": "flow"}, "meta": {"name": "ship"},
		"orchestration": {"definitions": {"build": {"run": ["echo", "built"]}, "ship": {"run": ["sh", "-c", "echo 1 >shipped"]}},
		"flows": {"main": {"steps": ["build", "ship"], "gates": {"build": {"kind": "human"}}}}}}`)
	c := d.serveAll()
	c.does("jos_validate", `{"document": "ship.jos"}`, `"valid":true`)
	c.does("jos_run", `{"document": "ship.jos"}`, `"status":"waiting"`)
	c.does("jos_cancel", `{"run": "last"}`, `"status":"cancelled"`)
	gate := gateIn(c.does("jos_run", `{"document": "ship.jos"}`))
	c.does("jos_read_run", `{"run": "last", "step": "build"}`, `"stdout":"built\n"`)
	c.refuses("read_file", `{"path": "shipped"}`, "no file")
	d.jos("approve --no-resume "+gate, 0)
	c.does("jos_resume", `{"run": "last"}`, `"status":"done"`)
	d.has(d.read("shipped"), "1")
	d.write("ship.jos", `{"jos": "2.0", "rnu": []}`)
	c.does("jos_validate", `{"document": "ship.jos"}`, `"valid":false`, "rnu")
	c.refuses("jos_run", `{"document": "ship.jos"}`, "rnu")
}

func TestACommandHasNoShellNoSecretsAndALimit(t *testing.T) {
	d := newDesk(t)
	d.with("TOKEN=hunter2hunter2").jos("secrets migrate TOKEN", 0)
	d.write("../.jos/config.toml", "[[guard.rule]]\nname = 'no-date'\ncommand = 'date'\n")
	c := d.with("TOKEN=other", "COLOUR=green", "JOS_MCP_TOKEN=0123456789abcdef").serve("bot", "--allow-shell")
	c.does("run_command", `{"command": "echo", "args": ["$HOME;", "*"]}`, `"stdout":"$HOME; *\n"`)
	c.does("run_command", `{"command": "sh", "args": ["-c", "echo [$TOKEN$JOS_MCP_TOKEN] $COLOUR $JOS_SEAT; cat"]}`, `[] green bot`)
	c.refuses("run_command", `{"command": "sh", "args": ["test.sh"]}`, "the cart is empty", "code 1")
	c.refuses("run_command", `{"command": "echo hi"}`, "cannot start", "in args")
	c.refuses("run_command", `{"command": "pwd", "cwd": ".."}`, "outside the root")
	c.refuses("run_command", `{"command": "sleep", "args": ["60"], "timeout": 1}`, "code 124")
	d.jos("approve "+gateIn(c.refuses("run_command", `{"command": "date"}`, "no-date")), 0)
	c.does("run_command", `{"command": "date"}`)
	c.refuses("run_command", `{"command": "date"}`, "no-date")
}

func TestLongWorkReportsProgressAndEndsWithItsCall(t *testing.T) {
	for _, how := range []string{"cancel", "hang up"} {
		t.Run(how, func(t *testing.T) {
			d := newDesk(t)
			d.write("test.sh", "echo $$ >pid; exec sleep 60\n")
			server := d.command("serve", "--mcp", "--allow-run")
			in, err := server.StdinPipe()
			d.must(err)
			out, err := server.StdoutPipe()
			d.must(err)
			d.must(server.Start())
			c := d.connect("bot", &sdk.IOTransport{Reader: out, Writer: in}, "")
			cancel, _ := c.begin("jos_run", `{"document": "check.jos"}`)
			d.has(c.nextProgress(), "is running")
			if how == "cancel" {
				cancel()
			} else {
				d.must(in.Close())
			}
			d.jos("watch last", 130)
			if pid, err := strconv.Atoi(strings.TrimSpace(d.read("pid"))); err != nil || syscall.Kill(pid, 0) == nil {
				t.Errorf("the step is alive, or never ran: %v", err)
			}
			_ = in.Close() // it may be closed
			d.must(server.Wait())
		})
	}
}

func TestACancelledQuestionLeavesTheQueue(t *testing.T) {
	d := newDesk(t)
	c := d.serve("bot")
	cancel, result := c.begin("jos_request_approval", `{"question": "Ship it?"}`)
	gate := gateIn(c.nextProgress())
	cancel()
	<-result
	c.does("jos_request_approval", `{"gate": "`+gate+`"}`, `"status":"withdrawn"`)
}

func TestALongResultIsSentOnce(t *testing.T) {
	d := newDesk(t)
	d.write("long.txt", strings.Repeat("a", 9<<20))
	d.serve("bot").does("read_file", `{"path": "long.txt"}`, "only in structuredContent")
}
