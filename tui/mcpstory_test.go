package tui

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const (
	clientFolder = "../mcp/testdata/client"
	mcpToken     = "JOS_MCP_TOKEN=0123456789abcdef"
)

// agent is a client of the official TypeScript SDK.
type agent struct {
	desk
	calls   io.Writer
	results *bufio.Reader
}

// agent connects to a server, which is a binary or a URL.
func (d desk) agent(name, server string) agent {
	script, err := filepath.Abs(filepath.Join(clientFolder, "seat.mjs"))
	d.must(err)
	node := d.command()
	node.Args, node.Env, node.Stderr = []string{"node", script, name, server}, append(node.Env, mcpToken), os.Stderr
	node.Path, err = exec.LookPath("node")
	d.must(err)
	calls, err := node.StdinPipe()
	d.must(err)
	results, err := node.StdoutPipe()
	d.must(err)
	d.must(node.Start())
	d.t.Cleanup(func() {
		d.must(calls.Close())
		d.must(node.Wait())
	})
	return agent{d, calls, bufio.NewReader(results)}
}

func (a agent) calling(tool, arguments string) agent {
	_, err := fmt.Fprintf(a.calls, `{"name": %q, "arguments": {%s}}`+"\n", tool, arguments)
	a.must(err)
	return a
}

// gets is the result of the oldest call, which must have every text.
func (a agent) gets(texts ...string) string {
	a.t.Helper()
	result, err := a.results.ReadString('\n')
	a.must(err)
	for _, text := range texts {
		if !strings.Contains(result, text) {
			a.t.Fatalf("%s is not in the result: %s", text, result)
		}
	}
	return result
}

func (d desk) serveHTTP() (url string) {
	server := d.command("serve", "--mcp", "--http", "0")
	server.Env = append(server.Env, mcpToken)
	log, err := server.StderrPipe()
	d.must(err)
	d.must(server.Start())
	d.t.Cleanup(func() {
		d.must(server.Process.Signal(os.Interrupt))
		d.must(server.Wait())
	})
	line, err := bufio.NewReader(log).ReadString('\n')
	d.must(err)
	return regexp.MustCompile(`http://\S+`).FindString(line)
}

func TestTwoTypeScriptClientsWorkInPlainSight(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("there is no node to run the TypeScript client")
	}
	if _, err := os.Stat(filepath.Join(clientFolder, "node_modules", "@modelcontextprotocol", "sdk")); err != nil {
		t.Skip("the TypeScript client is not installed: run `npm install` in mcp/testdata/client")
	}
	d := repository(t)
	screen := d.open("tui").expect("No tickets yet").press("3")
	seats := map[string]agent{"alice": d.agent("alice", binary), "bob": d.agent("bob", d.serveHTTP())}
	alice, bob := seats["alice"], seats["bob"]
	idIn := regexp.MustCompile(`shop-\w+`).FindString

	id := idIn(alice.calling("jos_file", `"title": "Fix the cart", "done": "check.jos", "options": ["cookie", "cache"]`).gets("done"))
	ticket := `"ticket": "` + id + `"`
	screen.expect("1 ready", "Fix the cart")

	bob.calling("jos_start", "").gets(`"seat":"bob"`, "Fix the cart")
	alice.calling("jos_claim", ticket)
	bob.calling("jos_claim", ticket)
	holder, won, lost := "alice", alice.gets(), bob.gets()
	if strings.HasPrefix(won, "refused") {
		holder, won, lost = "bob", lost, won
	}
	if !strings.Contains(won, `"holder":"`+holder) || !strings.HasPrefix(lost, "refused") || !strings.Contains(lost, holder) {
		t.Fatalf("the race did not have one winner:\n%s%s", won, lost)
	}
	winner := seats[holder]
	screen.expect("1 claimed", "claimed by "+holder)

	alice.calling("jos_vote", ticket+`, "for": "cookie"`).gets("done")
	bob.calling("jos_vote", ticket+`, "for": "cookie"`).gets("done")
	bob.calling("jos_consensus", ticket).gets(`"winner":"cookie"`)
	screen.expect("settled: cookie")

	winner.calling("jos_request_approval", `"question": "Clear all carts?", "detail": "Three are in use."`)
	screen.press("2").expect(holder+" asks: Clear all carts?", "Three are in use.", "a approve").press("a").expect("y approve").press("y")
	winner.gets(`"status":"approved"`)

	winner.calling("jos_finish", ticket).gets("refused", "no person pinned")
	d.jos("edit "+id+" --done check.jos", 0, "")
	winner.calling("jos_finish", ticket).gets("refused", "did not pass", "the cart is empty")
	d.write("cart_test.sh", "true\n")
	winner.calling("jos_finish", ticket).gets(`"status":"finished"`, `"deed":"run_`)
	screen.press("3").expect("1 to close", "g go to finished").press("g").expect("finished by " + holder).press("q").exits(0)
}
