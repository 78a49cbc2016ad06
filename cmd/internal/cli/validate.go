package cli

import (
	"strings"

	"github.com/jos-workstation/jos/cmd/internal/report"
	"github.com/jos-workstation/jos/kernel"
)

type validateCommand struct {
	Document string `arg:"" help:"A .jos file, or a folder with a .jos/manifest.jos."`
	libraryFlag
}

// libraryFlag is embedded by the verbs that resolve `use`.
type libraryFlag struct {
	Library []string `placeholder:"DIR" sep:"none" help:"One more folder in which 'use' looks; repeatable."`
}

func (c *validateCommand) run(in *invocation) error {
	if err := notADocument(c.Document); err != nil {
		return err
	}
	v, err := in.seat.Documents.Validate(c.Document, kernel.PlanOptions{Libraries: c.Library})
	switch {
	case err != nil:
		return err
	case in.WantsJSON:
		if err := in.JSON(v); err != nil || v.Valid {
			return err
		}
		return exit(kernel.CodeInvalid)
	case !v.Valid:
		return &kernel.Error{Code: kernel.CodeInvalid, Problems: v.Problems}
	}
	in.Good("%s is valid", in.Path(v.File))
	in.Field("name", report.Text(v.Name)+" ("+v.Kind+", written as "+v.InputVersion+")")
	in.Field("id", *v.Artifact)
	in.Field("objective", report.Text(v.Objective))
	in.Field("done when", report.Text(strings.Join(v.Want, "; ")))
	in.Field("flows", report.Text(strings.Join(v.Flows, ", ")))
	in.Warn(&kernel.Error{Problems: v.Advice})
	for _, obstacle := range v.Obstacles {
		in.WarnAbout("a run would stop: ", obstacle)
	}
	return nil
}

// notADocument names the right verb for an id that was given in a document's place.
func notADocument(argument string) error {
	switch {
	case strings.ContainsAny(argument, "./"):
		return nil
	case strings.HasPrefix(argument, "run_0"):
		return kernel.Errorf(kernel.CodeInvalid, "%s is a run, not a document", argument).Try("`jos resume %s` goes on with it, and `jos ledger verify %s` checks it", argument, argument)
	case strings.HasPrefix(argument, "gate_") && strings.Trim(argument[len("gate_"):], "0123456789abcdef") == "":
		return kernel.Errorf(kernel.CodeInvalid, "%s is a gate, not a document", argument).Try("`jos approve %s` answers it", argument)
	}
	return nil
}
