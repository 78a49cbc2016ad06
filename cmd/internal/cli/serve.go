package cli

import (
	"fmt"
	"runtime/debug"
	"sync"

	"golang.org/x/term"

	"github.com/jos-workstation/jos/cmd/internal/report"
	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/mcp"
	"github.com/jos-workstation/jos/seat"
)

type serveCommand struct {
	MCP        bool     `name:"mcp" help:"Speak the Model Context Protocol, on stdin and stdout."`
	Root       string   `placeholder:"DIR" help:"The project, and the one folder that the file tools reach; by default the current one."`
	AllowWrite bool     `help:"Add write_file."`
	AllowShell bool     `help:"Add run_command, with which a client runs any program as you."`
	AllowRun   bool     `help:"Add jos_run, and let jos_finish run checks that no person pinned."`
	HTTP       string   `name:"http" placeholder:"[HOST:]PORT" help:"Serve streamable HTTP instead, on loopback unless a host is named. JOS_MCP_TOKEN is the bearer token."`
	Origin     []string `placeholder:"URL" help:"Accept this Origin over HTTP too; repeatable."`
}

func (c *serveCommand) run(in *invocation) error {
	if !c.MCP {
		return kernel.Errorf(kernel.CodeInvalid, "jos serves only MCP").Try("`jos serve --mcp` is for agents; `jos tui` and `jos watch` show runs")
	}
	var lines sync.Mutex
	options := mcp.Options{
		Root: c.Root, AllowWrite: c.AllowWrite, AllowShell: c.AllowShell, AllowRun: c.AllowRun, Address: c.HTTP, Origins: c.Origin,
		Stdin: in.Stdin, Stdout: in.Stdout,
		Log: func(line string) {
			lines.Lock()
			defer lines.Unlock()
			_, _ = fmt.Fprintln(in.Stderr, "jos serve: "+report.Text(line)) // a client may have closed it
		},
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		options.Version = build.Main.Version
	}
	if root, err := in.seat.Root(c.Root); err == nil && c.HTTP == "" && term.IsTerminal(int(in.Stdin.Fd())) {
		options.Log("this is an MCP server for " + root.Dir() + ", and it waits for a client on stdin; Ctrl-C ends it")
		options.Log("`jos onboard` connects your agents; any other client starts: " + seat.Line([]string{in.Env.Executable, "serve", "--mcp", "--root", root.Dir()}))
	}
	in.WantsJSON = false // only the protocol goes to stdout
	ctx, cancel := in.context()
	defer cancel()
	return mcp.Serve(ctx, in.Env, options)
}

type protocolCommand struct{}

func (*protocolCommand) run(in *invocation) error {
	if in.WantsJSON {
		return in.JSON(struct {
			Protocol string `json:"protocol"`
		}{seat.Protocol})
	}
	in.Line(seat.Protocol[:len(seat.Protocol)-1])
	return nil
}
