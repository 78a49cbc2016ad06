package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

const forcePush = "git push --force origin main"

// payloads are each runner's for a shell line, as its reference gives them: CMD is the line, DIR the folder and ID the call.
func payloads() map[string]string {
	const cursor = `"conversation_id":"s","generation_id":"g","cursor_version":"2.0","workspace_roots":[DIR]`
	return map[string]string{
		"claude":       `{"session_id":"s","transcript_path":"/t.jsonl","cwd":DIR,"permission_mode":"default","hook_event_name":"PreToolUse","tool_use_id":"ID","tool_name":"Bash","tool_input":{"command":CMD,"description":"d"}}`,
		"codex":        `{"session_id":"s","transcript_path":null,"cwd":DIR,"hook_event_name":"PreToolUse","turn_id":"t","model":"m","tool_use_id":"ID","tool_name":"Bash","tool_input":{"command":CMD}}`,
		"cursor shell": "\ufeff" + `{"hook_event_name":"beforeShellExecution",` + cursor + `,"command":CMD,"cwd":""}`,
		"cursor tool":  `{"hook_event_name":"preToolUse",` + cursor + `,"tool_use_id":"ID","tool_name":"Shell","cwd":"","tool_input":{"command":CMD}}`,
		"gemini":       `{"session_id":"s","transcript_path":"/t.json","cwd":DIR,"timestamp":"ID","hook_event_name":"BeforeTool","tool_name":"run_shell_command","tool_input":{"command":CMD}}`,
		"copilot":      `{"sessionId":"s","timestamp":1,"cwd":DIR,"toolName":"bash","toolArgs":ARGS}`,
		"opencode":     `{"runner":"opencode","event":"tool.execute.before","directory":DIR,"tool":"bash","sessionID":"s","callID":"ID","args":{"command":CMD}}`,
	}
}

func quoted(text string) string {
	source, _ := json.Marshal(text) // every string has a JSON form
	return string(source)
}

func (d *desk) startHook(payload string, flags ...string) *process {
	p := d.command("jos", append([]string{"hook"}, flags...)...)
	p.cmd.Stdin = strings.NewReader(strings.ReplaceAll(payload, "DIR", quoted(d.dir)))
	return p.start()
}

func (d *desk) startCall(runner, id, line string) *process {
	return d.startHook(strings.NewReplacer("CMD", quoted(line), "ARGS", quoted(`{"command":`+quoted(line)+`}`), `"ID"`, quoted(id)).Replace(payloads()[runner]))
}

func (d *desk) call(runner, id, line string) string { return d.startCall(runner, id, line).exits(0) }

func (d *desk) configure(text string) {
	d.check(os.MkdirAll(d.home, 0o700))
	d.check(os.WriteFile(filepath.Join(d.home, "config.toml"), []byte(text), 0o600))
}

func TestEachRunnerIsAnsweredInItsDialect(t *testing.T) {
	const nested, reason = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":`, `"jos guard[^"]+"`
	cursor := func(permission string) string {
		return `{"permission":"` + permission + `","user_message":` + reason + `,"agent_message":` + reason + `}`
	}
	claude := func(decision string) string {
		return nested + `"` + decision + `","permissionDecisionReason":` + reason + `}}`
	}
	copilot := func(decision string) string {
		return `{"permissionDecision":"` + decision + `","permissionDecisionReason":` + reason + `}`
	}
	const plainDeny, newLine = `{"decision":"deny","reason":` + reason + `}`, `{"command":"uv run pytest"`
	d := newDesk(t)
	d.configure("[guard]\nwait_seconds = 0\nrewrites = [\"uv-run\"]")
	d.write("pyproject.toml", "")
	for runner, want := range map[string]struct{ allow, ask, deny, rewrite string }{
		"claude":       {"", claude("ask"), claude("deny"), nested + `"ask",.*"updatedInput":` + newLine + `,"description":"d"}}}`},
		"codex":        {"", claude("deny"), claude("deny"), nested + `"allow","updatedInput":` + newLine + `}}}`},
		"cursor shell": {`{"permission":"allow"}`, cursor("ask"), cursor("deny"), `{"permission":"deny".*instead: uv run pytest"}`},
		"cursor tool":  {`{"permission":"allow"}`, cursor("deny"), cursor("deny"), `{"permission":"allow","updated_input":` + newLine + `}}`},
		"gemini":       {"", `{"systemMessage":` + reason + `,"decision":"ask".*`, plainDeny, `{"hookSpecificOutput":{"hookEventName":"BeforeTool","tool_input":` + newLine + `}},.*`},
		"copilot":      {"", copilot("ask"), copilot("deny"), `{"modifiedArgs":` + newLine + `}}`},
		"opencode":     {"", plainDeny, plainDeny, `{"decision":"rewrite","command":"uv run pytest"}`},
	} {
		for line, pattern := range map[string]string{"git status": want.allow, forcePush: want.ask, "rm -rf /srv": want.deny, "pytest": want.rewrite} {
			d.wantMatch(strings.TrimSpace(d.call(runner, "1", line)), `\A`+pattern+`\z`)
		}
		d.wantAnswer(strings.Fields(runner)[0], "/0/seat", "guard", "log")
	}
	d.wantAnswer("uv run pytest", "/0/rewritten", "guard", "log", "--verdict", "rewrite")
}

func TestFileToolsCannotChangeTheGuard(t *testing.T) {
	d := newDesk(t)
	for _, payload := range []string{
		`{"cwd":DIR,"hook_event_name":"PreToolUse","tool_name":"Edit","tool_input":{"file_path":"FILE","old_string":"a","new_string":"b"}}`,
		`{"cwd":DIR,"hook_event_name":"PreToolUse","turn_id":"t","tool_name":"apply_patch","tool_input":{"command":"*** Begin Patch\n*** Update File: a\n*** Move to: FILE\n"}}`,
		`{"workspace_roots":[DIR],"hook_event_name":"preToolUse","cursor_version":"2","tool_name":"Delete","tool_input":{"path":"FILE"}}`,
		`{"cwd":DIR,"hook_event_name":"BeforeTool","tool_name":"write_file","tool_input":{"file_path":"FILE","content":"rm -rf /"}}`,
		`{"cwd":DIR,"toolName":"create","toolArgs":{"path":"FILE"}}`, `{"cwd":DIR,"toolName":"apply_patch","toolArgs":"*** Begin Patch\n*** Add File: FILE\n"}`,
		`{"runner":"opencode","event":"tool.execute.before","directory":DIR,"tool":"write","args":{"filePath":"FILE"}}`,
	} {
		d.wantNoMatch(d.startHook(strings.Replace(payload, "FILE", "src/main.go", 1)).exits(0), "deny|ask")
		for file, rule := range map[string]string{"jos.toml": "guard-tamper", ".claude/settings.json": "guard-tamper", d.home + "/store/format": "tracker-files",
			d.home + "/cards/USER.md": "guard-tamper", d.home + "/cards/MEMORY.md": "guard-tamper"} {
			d.wantMatch(d.startHook(strings.Replace(payload, "FILE", file, 1)).exits(0), `"deny".*`+rule)
		}
	}
	d.wantMatch(d.startHook(`{"cwd":DIR,"hook_event_name":"PreToolUse","tool_name":"Read","tool_input":{"file_path":"`+d.home+`/cards/USER.md"}}`).exits(0), `\A\z`)
}

func TestALateApprovalAdmitsThatCommandOnce(t *testing.T) {
	d := newDesk(t)
	d.configure("[guard]\nwait_seconds = 0")
	told := d.call("codex", "1", forcePush)
	d.call("codex", "2", forcePush)
	d.awaitGates(1)
	gate := d.ask("/0/id", "gates")
	d.wantMatch(told, `"deny".*`+gate)
	d.wantMatch(d.jos(0, "gates", gate), `(?s)`+forcePush+`.*seat +codex.*rule +git-force-push`)
	if code, output := d.as("codex", "approve", gate); code != 1 {
		t.Fatalf("an agent's approval exited %d: %s", code, output)
	}
	d.jos(0, "approve", gate)

	d.wantMatch(d.call("codex", "3", forcePush+" --tags"), "deny")
	for range 2 { // one call, arriving twice
		d.wantMatch(d.call("codex", "4", forcePush), `\A\z`)
	}
	d.wantAnswer("approved", "/0/outcome", "guard", "log")
	d.wantMatch(d.call("codex", "5", forcePush), "deny")
}

func TestHooksThatWaitForOneCallShareOneGateAndItsAnswer(t *testing.T) {
	d := newDesk(t)
	d.configure("[guard]\nwait_seconds = 100")
	for verb, want := range map[string]string{"approve": `^{"permission":"allow"}`, "reject": `"deny".*rejected this.*: not on a Friday`} {
		line := forcePush + " # to " + verb
		hooks := []*process{d.startCall("cursor tool", "1", line), d.startCall("cursor tool", "1", line)}
		d.awaitGates(1)
		d.jos(0, verb, d.ask("/0/id", "gates"), "--reason", "not on a Friday")
		for _, hook := range hooks {
			d.wantMatch(hook.exits(0), want)
		}
		// The same call, in Cursor's other dialect; and then a new one.
		d.wantMatch(d.call("cursor shell", "", line), want)
		d.wantMatch(d.call("cursor shell", "", line), `"ask"`)
		d.awaitGates(0)
	}
}

func TestTheHookDecidesWithoutTheStoreOrTheLog(t *testing.T) {
	d := newDesk(t)
	d.call("claude", "1", "git status && git push origin topic")
	d.call("claude", "2", "rm -rf /srv")
	if _, err := os.Stat(filepath.Join(d.home, "store")); err == nil {
		t.Error("the store was touched")
	}
	d.jos(0, "file", "something")
	d.check(syscall.Kill(keeperOf(filepath.Join(d.home, "store", "keeper.lock")), syscall.SIGSTOP))
	d.check(os.RemoveAll(filepath.Join(d.home, "policy")))
	d.check(os.WriteFile(filepath.Join(d.home, "policy"), nil, 0o600))
	claude, codex := d.startCall("claude", "3", forcePush), d.startCall("codex", "4", forcePush)
	d.wantMatch(claude.exits(0), `"ask"`)
	d.wantMatch(codex.exits(0), `"deny".*Nobody could be asked`)
	d.wantMatch(d.call("claude", "5", "rm -rf /srv"), `"deny"`)
}

func TestAFaultLetsTheCallThroughAndShows(t *testing.T) {
	d := newDesk(t)
	for _, payload := range []string{"", "[1", `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":7}`} {
		d.wantMatch(d.startHook(payload, "--no-such-flag").exits(0), `\A\z`)
		d.wantAnswer("fault", "/0/kind", "guard", "log")
	}
	doctor := d.start("doctor")
	doctor.wait()
	d.wantMatch(doctor.output(), "the input of the tool bash cannot be read")
}

func TestLinesOfManyHooksStayWholeAndHoldNoSecret(t *testing.T) {
	d := newDesk(t)
	follower := d.start("guard", "log", "-f", "--json")
	d.call("claude", "0", "true")
	follower.prints(`"true"`)
	var hooks sync.WaitGroup
	for i := range 16 {
		hook := d.startCall("claude", "1", fmt.Sprintf("DB_PASSWORD=hunter2 make job%d %s", i, strings.Repeat("x", 9000)))
		hooks.Go(func() { hook.wait() })
	}
	hooks.Wait()
	d.wantAnswer("17", "/length", "guard", "log")
	d.await("the follower has them all", func() bool { return strings.Count(follower.output(), "make job") == 16 })
	d.wantNoMatch(d.read(".jos-home/policy/"+time.Now().UTC().Format("2006-01")+".jsonl")+follower.output(), "hunter2")
}

func TestAnAgentIsBriefedAtItsStart(t *testing.T) {
	d := newDesk(t)
	held, ready := d.ask("/id", "file", "Held\n\x1b[2J"), d.ask("/id", "file", "Ready")
	for seat, c := range map[string]struct{ payload, member string }{
		"claude":   {`{"cwd":DIR,"hook_event_name":"SessionStart","source":"startup","transcript_path":"/t.jsonl"}`, "/hookSpecificOutput/additionalContext"},
		"codex":    {`{"cwd":DIR,"hook_event_name":"SessionStart","source":"startup","transcript_path":"/rollout-1.jsonl"}`, "/hookSpecificOutput/additionalContext"},
		"gemini":   {`{"cwd":DIR,"hook_event_name":"SessionStart","source":"startup","transcript_path":"/t.json","timestamp":"1"}`, "/hookSpecificOutput/additionalContext"},
		"cursor":   {`{"workspace_roots":[DIR],"hook_event_name":"sessionStart","cursor_version":"2"}`, "/additional_context"},
		"copilot":  {`{"cwd":DIR,"sessionId":"s","timestamp":1,"source":"new"}`, "/additionalContext"},
		"opencode": {`{"directory":DIR,"runner":"opencode","event":"session.start"}`, "/context"},
	} {
		d.jos(0, "claim", held, "--assignee", seat)
		d.jos(0, "send", seat, "hello")
		text, err := member(d.startHook(c.payload).exits(0), c.member)
		d.check(err)
		d.wantMatch(text, `(?s)seat "`+seat+`".*You hold: `+held+` "Held\\n\\x1b.*New mail: 1.*Ready: `+ready)
		d.jos(0, "release", held, "--force")
	}
}

func TestAPushToMainWaitsForTheHeldTicketsVote(t *testing.T) {
	d := newDesk(t)
	id := d.ask("/id", "file", "Ship?", "--options", "yes,no")
	d.wantMatch(d.call("claude", "1", "git push origin main"), `\A\z`)
	d.jos(0, "claim", id, "--assignee", "claude")
	d.wantMatch(d.call("claude", "2", "git push origin main"), `"ask".*unsettled-push.*`+id)
	d.jos(0, "vote", id, "--for", "yes")
	d.as("claude", "vote", id, "--for", "yes")
	d.wantMatch(d.call("claude", "3", "git push origin main"), `\A\z`)
}

func TestAnAgentsCommandsRenewItsLease(t *testing.T) {
	d := newDesk(t)
	tree, err := filepath.EvalSymlinks(d.dir)
	d.check(err)
	d.write("old.jsonl", `{"jos_export":1}
{"kind":"project","key":"local","value":{"id":"local"}}
{"kind":"ticket","key":"t-1","value":{"id":"t-1","project":"local","title":"t","type":"task","status":"open","filer":"f","claim":{"seat":"claude","tree":`+quoted(tree)+`,"since":"2020-01-01T00:00:00Z"}}}
{"kind":"end"}`)
	d.jos(0, "import", "old.jsonl")
	d.call("gemini", "1", "ls")
	d.wantAnswer("1", "/length", "ready")
	d.call("claude", "1", "ls")
	d.wantAnswer("0", "/length", "ready")
	d.wantMatch(d.jos(1, "claim", "t-1"), "held by claude")
}

func TestAFolderThatACallGoesToIsNoWorkTree(t *testing.T) {
	d := newDesk(t)
	d.check(os.Mkdir(d.path("project"), 0o700))
	call := `{"cwd":` + quoted(d.path("project")) + `,"hook_event_name":"BeforeTool","tool_name":"run_shell_command","tool_input":{"command":"rm -rf taxes","dir_path":"WHERE"}}`
	d.wantMatch(d.startHook(strings.Replace(call, "WHERE", "src", 1)).exits(0), `\A\z`)
	d.wantMatch(d.startHook(strings.Replace(call, "WHERE", "../Documents", 1)).exits(0), "deny")
}

func TestApprovingOneChangeToAFileAdmitsNoOther(t *testing.T) {
	d := newDesk(t)
	d.configure("[guard]\nwait_seconds = 0")
	patch := func(how string) string {
		return d.startHook(`{"cwd":DIR,"hook_event_name":"PreToolUse","turn_id":"t","tool_name":"apply_patch","tool_input":{"command":"*** ` + how + ` File: .bashrc"}}`).exits(0)
	}
	d.wantMatch(patch("Update"), "deny")
	d.jos(0, "approve", d.ask("/0/id", "gates"))
	d.wantMatch(patch("Delete"), "deny")
	d.wantMatch(patch("Update"), `\A\z`)
}
