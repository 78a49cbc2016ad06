package cli

import (
	"slices"
	"strings"

	"github.com/jos-workstation/jos/kernel"
)

// verb is one row of the help, and the way to its command.
type verb struct {
	group, name, summary, example string
	command                       func() command
}

// of makes an empty command of a type.
func of[T any, P interface {
	*T
	command
}]() command {
	return P(new(T))
}

func verbs() []verb {
	return []verb{
		{"Workstation", "tui", "Open the workstation on a folder.", "jos tui examples", of[tuiCommand]},
		{"Workstation", "status", "Say what is running and what waits for you.", "jos status --short", of[statusCommand]},

		{"Documents", "validate", "Check a document without running anything.", "jos validate release.jos", of[validateCommand]},
		{"Documents", "run", "Run a document.", "jos run release.jos\njos run release.jos --dry-run\njos run release.jos --input '{\"version\": \"1.4.0\"}' --wait", of[runCommand]},

		{"Runs", "runs", "List runs, newest first.", "jos runs --limit 10", of[runsCommand]},
		{"Runs", "watch", "Follow a run live, or every new run.", "jos watch last\njos watch", of[watchCommand]},
		{"Runs", "output", "Print what a run's steps printed.", "jos output last test -f", of[outputCommand]},
		{"Runs", "cancel", "Stop a run, or give up a parked one.", "jos cancel last", of[cancelCommand]},
		{"Runs", "resume", "Go on with a parked, interrupted or failed run.", "jos resume last\njos resume last test    # the step test was cut off or failed; run it again", of[resumeCommand]},

		{"Gates", "gates", "List what waits for a person, or show one gate.", "jos gates\njos gates gate_3f9c", of[gatesCommand]},
		{"Gates", "approve", "Approve a gate, and resume its run.", "jos approve gate_3f9c", of[approveCommand]},
		{"Gates", "reject", "Reject a gate.", "jos reject gate_3f9c --reason 'wrong version'", of[rejectCommand]},

		{"Proof", "ledger verify", "Check a run's chain of entries and its signature.", "jos ledger verify last", of[verifyLedgerCommand]},
		{"Proof", "meter", "Add up a run's attempts, time and cost.", "jos meter last", of[meterCommand]},

		{"jos itself", "version", "Print the version.", "jos version", of[versionCommand]},
	}
}

// findVerb returns the verb and its arguments. With no verb and no error, help
// was asked for, on the verbs that begin with rest.
func findVerb(args []string) (v *verb, rest []string, err error) {
	if len(args) > 1 && args[0] == "--json" {
		args = slices.Concat(args[1:2], args[2:min(3, len(args))], args[:1], args[min(3, len(args)):])
	}
	switch {
	case len(args) == 0 || args[0] == "--help" || args[0] == "-h" || len(args) == 1 && (args[0] == "help" || args[0] == "--json"):
		return nil, nil, nil
	case args[0] == "help":
		return findVerb(append(slices.Clone(args[1:]), "--help"))
	case args[0] == "--version" || args[0] == "-v":
		args = append([]string{"version"}, args[1:]...)
	}
	all := verbs()
	var firsts, seconds []string
	for i, candidate := range all {
		first, second, two := strings.Cut(candidate.name, " ")
		switch firsts = append(firsts, first); {
		case first != args[0]:
		case !two:
			v, rest = &all[i], args[1:]
		case len(args) > 1 && second == args[1]:
			return &all[i], args[2:], nil
		default:
			seconds = append(seconds, second)
		}
	}
	switch {
	case v != nil:
		return v, rest, nil
	case seconds != nil && (slices.Contains(args, "--help") || slices.Contains(args, "-h")):
		return nil, args[:1], nil
	case seconds != nil:
		return nil, nil, kernel.Errorf(kernel.CodeUsage, "jos %s needs one of: %s", args[0], strings.Join(seconds, ", ")).Try("see `jos %s --help`", args[0])
	}
	return nil, nil, unknownVerb(args[0], firsts)
}

func unknownVerb(word string, known []string) error {
	if kernel.IsDocument(word) || strings.Contains(word, "/") {
		return kernel.Errorf(kernel.CodeNotDone, "%s is not a verb, and nothing runs by itself", word).Try("`jos run %s` runs it; `jos validate %s` only checks it", word, word)
	}
	unknown := kernel.Errorf(kernel.CodeUsage, "there is no verb %.60q", word)
	if near := kernel.Nearest(word, known); near != "" {
		return unknown.Try("did you mean `jos %s`?", near)
	}
	return unknown.Try("`jos --help` lists them")
}
