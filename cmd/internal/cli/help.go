package cli

import (
	"strings"

	"github.com/alecthomas/kong"
)

const tagline = "jos runs work that you declare in a .jos document, shows it live, asks you at\nits gates, and leaves a signed record."

// printHelp lists the verbs that begin with prefix, by topic.
func (in *invocation) printHelp(prefix []string) {
	if len(prefix) == 0 {
		in.Line(tagline)
		in.Line("")
	}
	in.Line("Usage: jos VERB [ARGUMENTS] [--json]")
	group := ""
	for _, v := range verbs() {
		if len(prefix) > 0 && !strings.HasPrefix(v.name, prefix[0]+" ") {
			continue
		}
		if v.group != group {
			group = v.group
			in.Line("")
			in.Line(in.Theme().Title.Render(group))
		}
		in.Linef("  %s %s", in.Theme().Key.Render(v.name+strings.Repeat(" ", max(17-len(v.name), 0))), v.summary)
	}
	in.Line("")
	in.Line("`jos VERB --help` gives a verb's flags and an example.")
	in.Line("Exit codes: 0 done, 1 not done or refused, 2 invalid or not found, 3 blocked,")
	in.Line("4 over budget, 5 cannot execute, 64 usage, 70 internal, 124 out of time,")
	in.Line("130 cancelled, 137 over the output limit or killed.")
}

func (in *invocation) printVerbHelp(parser *kong.Kong, v *verb) error {
	traced, err := kong.Trace(parser, nil)
	if err != nil {
		return err
	}
	_ = traced.PrintUsage(false) // it fails only on a closed pipe
	in.Line("")
	in.Line("Example:")
	for example := range strings.SplitSeq(v.example, "\n") {
		in.Line("  " + example)
	}
	return nil
}
