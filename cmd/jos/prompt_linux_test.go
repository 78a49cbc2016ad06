package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	zebraMemory = "The zebra migration needs the quokka flag"
	zebraPrompt = "run the zebra migration"
)

// promptCall is a runner's payload for the prompt TEXT, and the whole reply that adds MEMORIES to it.
type promptCall struct{ payload, reply string }

func promptCalls() map[string]promptCall {
	const nested = `{"hookSpecificOutput":{"hookEventName":"UserPromptSubmit","additionalContext":MEMORIES}}`
	return map[string]promptCall{
		"claude": {`{"cwd":DIR,"transcript_path":"/t.jsonl","hook_event_name":"UserPromptSubmit","prompt":"TEXT"}`, nested},
		"codex":  {`{"cwd":DIR,"turn_id":"t","hook_event_name":"UserPromptSubmit","prompt":"TEXT"}`, nested},
		"gemini": {`{"cwd":DIR,"timestamp":"1","hook_event_name":"BeforeAgent","prompt":"<hook_context>Ready: zebra migration</hook_context>\n\nTEXT"}`,
			strings.Replace(nested, "UserPromptSubmit", "BeforeAgent", 1)},
		"cursor":   {`{"workspace_roots":[DIR],"cursor_version":"2","hook_event_name":"beforeSubmitPrompt","prompt":"TEXT"}`, `{"additional_context":MEMORIES,"continue":true}`},
		"copilot":  {`{"cwd":DIR,"sessionId":"s","timestamp":1,"prompt":"TEXT"}`, `{"additionalContext":MEMORIES}`},
		"opencode": {`{"directory":DIR,"runner":"opencode","event":"chat.message","prompt":"TEXT"}`, `{"context":MEMORIES}`},
	}
}

func (d *desk) prompt(runner, text string) string {
	return d.startHook(strings.Replace(promptCalls()[runner].payload, "TEXT", text, 1)).exits(0)
}

func TestAPromptGetsTheMemoriesThatBearOnItAndIsNotKept(t *testing.T) {
	d := newDesk(t)
	d.jos(0, "remember", zebraMemory)
	d.jos(0, "prefer", "Indent with tabs")
	for runner, call := range promptCalls() {
		reply := d.prompt(runner, zebraPrompt)
		d.wantMatch(reply, `\A`+strings.Replace(call.reply, "MEMORIES", `".*`+zebraMemory+`.*"`, 1)+`\n\z`)
		d.wantNoMatch(reply, "tabs")
		d.wantMatch(d.prompt(runner, "paint the lighthouse"), `\A\z`)
	}
	d.wantAnswer("0", "/length", "guard", "log")
	d.check(filepath.WalkDir(d.home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && filepath.Base(filepath.Dir(path)) != "store" {
			source, _ := os.ReadFile(path) // what has gone holds no prompt
			d.wantNoMatch(string(source), "lighthouse")
		}
		return nil
	}))
}

func TestAPromptGoesOnWithoutTheStore(t *testing.T) {
	d := newDesk(t)
	store := filepath.Join(d.home, "store")
	d.wantMatch(d.prompt("claude", zebraPrompt), `\A\z`)
	if _, err := os.Stat(store); err == nil {
		t.Error("a prompt made a store")
	}

	d.check(os.MkdirAll(d.home, 0o700))
	d.check(os.WriteFile(store, []byte("broken"), 0o600))
	d.wantMatch(d.prompt("claude", zebraPrompt), `\A\z`)
	d.check(os.Remove(store))

	d.jos(0, "remember", zebraMemory)
	d.check(syscall.Kill(keeperOf(filepath.Join(store, "keeper.lock")), syscall.SIGSTOP))
	start := time.Now()
	d.wantMatch(d.prompt("claude", zebraPrompt), `\A\z`)
	if took := time.Since(start); took > 8*time.Second {
		t.Errorf("the prompt waited %v", took)
	}
}

func TestTheBriefingHasTheCardsWithinBounds(t *testing.T) {
	d := newDesk(t)
	const start = `{"cwd":DIR,"hook_event_name":"SessionStart","source":"startup","transcript_path":"/t.jsonl"}`
	d.wantNoMatch(d.startHook(start).exits(0), `\.md`)
	cards := filepath.Join(d.home, "cards")
	d.check(os.MkdirAll(cards, 0o700))
	d.check(os.WriteFile(filepath.Join(cards, "USER.md"), []byte("Call me Ada.\n"), 0o600))
	d.check(os.WriteFile(filepath.Join(cards, "MEMORY.md"), []byte(strings.Repeat("語", 1500)), 0o600))
	text, err := member(d.startHook(start).exits(0), "/hookSpecificOutput/additionalContext")
	d.check(err)
	d.wantMatch(text, `USER.md:\nCall me Ada.\n.*MEMORY.md:\n語{666}\n.*the rest is in `+cards+`/MEMORY.md`)
}
