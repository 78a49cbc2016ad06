package onboard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestTheServerComesAndGoesWithEveryOtherByteKept(t *testing.T) {
	lists, tables := settingsLayouts(), policyLayouts()
	lists["other servers"] = "{\n  \"mcpServers\": {\n    \"db\": {\"command\": \"db\"}\n  }\n}"
	lists["no servers"] = "{\n  \"mcpServers\": {},\n  \"projects\": {\"/a\": {\"mcpServers\": {\"jos\": {}}}}\n}"
	tables["other servers"] = "[mcp_servers.josh]\ncommand = \"josh\"\n"
	tables["inline servers"] = "mcp_servers = { db = { command = \"db\" } }\n"
	tables["no inline servers"] = "mcp_servers = {}\n"
	tables["dotted servers"] = "mcp_servers.db.command = \"db\"\n"
	for _, kind := range []struct {
		format
		layouts map[string]string
	}{{mcpServers(stdioEntry, byName), lists}, {parts{shellPolicy{}, serverTable{}}, tables}} {
		for name, text := range kind.layouts {
			t.Run(name, func(t *testing.T) {
				added, removed := roundTrip(t, kind.format, text)
				found, _ := kind.read(added, command{})
				if !found.server.ours() || !slices.Equal(found.server.words, []string{"/opt/it's here/jos", "serve", "--mcp"}) || found.server.env[homeVariable] != "/my home" {
					t.Errorf("read %+v from:\n%s", found.server, added)
				}
				if removed != text {
					t.Errorf("got %q\nwant %q\nfrom %q", removed, text, added)
				}
			})
		}
	}
}

func TestATableThatCodexRewroteIsUpdatedAndRemoved(t *testing.T) {
	const before, after = "model = \"o3\"\n", "\n# mine\n[tui]\nx = 1\n"
	text := before + `
[mcp_servers.jos]
command = "/old/jos"
args = [
  "serve", "--mcp", "--allow-run",
]

[mcp_servers.jos.env]
JOS_ADDED_BY = "jos onboard"
JOS_HOME = "/old"

[mcp_servers.jos.tools.jos_ready]
approval_mode = "approve"
` + after
	if removed, err := (serverTable{}).remove(text, "", command{}); removed != before+after {
		t.Errorf("got %q, %v", removed, err)
	}
	updated, err := serverTable{}.add(text, command{program: "/new/jos", seat: "ada"})
	for _, kept := range []string{"/new/jos", "--allow-run", "approval_mode", "JOS_SEAT = 'ada'", "# mine"} {
		if !strings.Contains(updated, kept) || strings.Contains(updated, "/old") {
			t.Errorf("looking for %s and no /old, got %v:\n%s", kept, err, updated)
		}
	}
}

func TestAFileThatWasWrittenMeanwhileIsLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), ".claude.json")
	if err := os.WriteFile(path, []byte("newer"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := swap(path, content{true, "older"}, content{true, "jos's"})
	if now, _ := load(path); err == nil || now.Text != "newer" {
		t.Errorf("got %v, and the file says %q", err, now.Text)
	}
}
