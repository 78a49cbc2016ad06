package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// patience is far more than anything takes on a busy machine.
const patience = 40 * time.Second

// binary is jos, built once for all tests.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "jos-mcp")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "jos")
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "../cmd/jos").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building jos: %v\n%s", err, output))
	}
	m.Run()
}

// desk is a home folder with the project "shop" in it.
type desk struct {
	t         *testing.T
	home, dir string
	env       []string
}

func newDesk(t *testing.T) desk {
	t.Parallel()
	home, err := filepath.EvalSymlinks(t.TempDir())
	d := desk{t: t, home: home, dir: filepath.Join(home, "shop")}
	d.must(err)
	d.write("check.jos", `{"jos": {"version": "2.0.0", "kind": "atom"}, "meta": {"name": "check"}, "execution": {"run": ["sh", "test.sh"]}}`)
	d.write("test.sh", "echo the cart is empty; exit 1\n")
	t.Cleanup(d.stopKeeper)
	return d
}

func (d desk) with(variables ...string) desk {
	d.env = append(variables, d.env...)
	return d
}

func (d desk) stopKeeper() {
	path := filepath.Join(d.home, ".jos", "store", "keeper.lock")
	text, _ := os.ReadFile(path)
	if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil && syscall.Kill(pid, syscall.SIGKILL) == nil {
		lock := flock.New(path)
		d.must(lock.Lock())
		d.must(lock.Close())
	}
}

func (d desk) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d desk) path(name string) string { return filepath.Join(d.dir, name) }

func (d desk) write(name, text string) {
	d.must(os.MkdirAll(filepath.Dir(d.path(name)), 0o700))
	d.must(os.WriteFile(d.path(name), []byte(text), 0o600))
}

// read is "" for a file that is not there.
func (d desk) read(name string) string {
	text, _ := os.ReadFile(d.path(name))
	return string(text)
}

func (d desk) has(text string, wants ...string) string {
	d.t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			d.t.Fatalf("%q is not in:\n%.3000s", want, text)
		}
	}
	return text
}

func (d desk) context() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	d.t.Cleanup(cancel)
	return ctx
}

func (d desk) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(d.context(), binary, args...)
	command.Dir, command.Env = d.dir, append([]string{"HOME=" + d.home, "PATH=" + os.Getenv("PATH")}, d.env...)
	return command
}

// jos runs a command as the person, and checks its exit code and parts of what it prints.
func (d desk) jos(line string, code int, wants ...string) string {
	d.t.Helper()
	command := d.command(strings.Fields(line)...)
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != code {
		d.t.Fatalf("jos %s: %v, want code %d:\n%s", line, err, code, output)
	}
	return d.has(strings.TrimSpace(string(output)), wants...)
}

// client is the Go SDK's, connected to the real binary.
type client struct {
	desk
	*sdk.ClientSession
	tools    map[string]*sdk.Tool
	progress chan string
}

func (d desk) serve(name string, flags ...string) client {
	d.t.Helper()
	return d.connect(name, &sdk.CommandTransport{Command: d.command(append([]string{"serve", "--mcp"}, flags...)...)}, "")
}

func (d desk) connect(name string, transport sdk.Transport, version string) client {
	d.t.Helper()
	c := client{desk: d, tools: map[string]*sdk.Tool{}, progress: make(chan string, 100)}
	var err error
	c.ClientSession, err = sdk.NewClient(&sdk.Implementation{Name: name, Version: "1"}, &sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) { c.progress <- r.Params.Message },
	}).Connect(d.context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	d.must(err)
	d.t.Cleanup(func() { _ = c.Close() }) // a test may have closed it
	for tool, err := range c.Tools(d.context(), nil) {
		d.must(err)
		c.tools[tool.Name] = tool
	}
	return c
}

func (c client) schema(raw any) *jsonschema.Schema {
	text, err := json.Marshal(raw)
	c.must(err)
	var schema jsonschema.Schema
	c.must(json.Unmarshal(text, &schema))
	return &schema
}

// call returns a result's text, having held its structured content to the tool's schema.
func (c client) call(tool, arguments string, fails bool) string {
	c.t.Helper()
	result, err := c.CallTool(c.context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	c.must(err)
	text := result.Content[0].(*sdk.TextContent).Text
	if result.IsError != fails {
		c.t.Fatalf("%s %.200s: isError is %v:\n%.3000s", tool, arguments, result.IsError, text)
	}
	if !fails {
		schema, err := c.schema(c.tools[tool].OutputSchema).Resolve(nil)
		c.must(err)
		c.must(schema.Validate(result.StructuredContent))
	}
	return text
}

func (c client) does(tool, arguments string, wants ...string) string {
	c.t.Helper()
	return c.has(c.call(tool, arguments, false), wants...)
}

func (c client) refuses(tool, arguments string, wants ...string) string {
	c.t.Helper()
	return c.has(c.call(tool, arguments, true), append(wants, "\nNext: ")...)
}

// member is a text at the top of a result.
func (d desk) member(result, name string) (value string) {
	d.t.Helper()
	var members map[string]json.RawMessage
	d.must(json.Unmarshal([]byte(result), &members))
	d.must(json.Unmarshal(members[name], &value))
	return value
}
