package onboard

import (
	"context"
	"fmt"
	"strings"
)

// server checks the entry of the MCP server, and starts it if it is jos's own.
func (e exam) server(ctx context.Context) Finding {
	t := e.targets()[e.serverFile]
	text, found, err := t.inspect(e.command)
	switch {
	case err != nil:
		return Failure(err)
	case found.server == nil:
		return Found(Warning, "%s has no entry for it, so the agent lacks jos's tools", t.path).Try("run %s", e.again())
	case !found.server.ours():
		return Found(Warning, "%s, and is not checked", t.ownServer()).
			Try("see that it sets %s, or take it out and run %s", seatVariable, e.again())
	case found.server.off:
		return Found(Warning, "it is switched off in %s", t.path).Try("switch it on there")
	}
	if err := found.server.greet(ctx, e.machine); err != nil {
		return Found(Broken, "`%s` does not answer: %v", strings.Join(found.server.words, " "), err).Try("mend its arguments in %s, or run %s", t.path, e.again())
	}
	if current, err := t.parts[len(t.parts)-1].add(text, e.command); err != nil || current != text {
		return Found(Warning, "its entry in %s has another seat, home or program than the agent's shell and hook", t.path).Try("run %s", e.again())
	}
	return Found(Sound, "in %s, and it answers", t.path)
}

func (t target) ownServer() string {
	return fmt.Sprintf("the server %q in %s is your own", serverName, t.path)
}

func (e exam) skill() Finding {
	path := e.path(skillFile())
	switch now, err := load(path); {
	case err != nil:
		return Failure(err)
	case now.Text == skillText:
		return Found(Sound, "in %s", path)
	case !now.Exists:
		return Found(Warning, "%s is missing", path).Try("run %s", e.again())
	case !isSkill(now.Text):
		return Found(Warning, "%s is your own", path).Try("for jos's, move it away and run %s", e.again())
	}
	return Found(Warning, "%s is not as this jos writes it", path).Try("run %s", e.again())
}
