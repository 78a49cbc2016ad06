package cli

import "github.com/jos-workstation/jos/kernel"

// retired answers a verb that other tools for the format have, with what to use here.
func retired(word string) error {
	var instead string
	switch word {
	case "get", "repo":
		instead = "jos fetches nothing: copy the document under .jos/flows, or name its folder with --library, and pin it with a digest in `requires`"
	case "add":
		instead = "write the step in the document; `jos start` has examples, and `jos validate` checks it"
	case "llm", "prompts":
		instead = "call the model's own program in a shell step, with its key from `jos run --secret`"
	default:
		return nil
	}
	return kernel.Errorf(kernel.CodeNotDone, "jos has no verb %q", word).Try("%s", instead)
}
