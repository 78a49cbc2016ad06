package cli

import (
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/jos-workstation/jos/kernel"
)

type versionCommand struct{}

func (*versionCommand) run(in *invocation) error {
	version := struct {
		Version string `json:"version"`
		Commit  string `json:"commit,omitempty"`
		// Format is the newest version of the .jos format that this build reads whole.
		Format string `json:"format"`
		Go     string `json:"go"`
	}{Version: "devel", Format: "2.0.0", Go: runtime.Version()}
	if build, ok := debug.ReadBuildInfo(); ok {
		if strings.HasPrefix(build.Main.Version, "v") {
			version.Version = build.Main.Version
		}
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				version.Commit = setting.Value
			}
		}
	}
	if in.WantsJSON {
		return in.JSON(version)
	}
	in.Linef("%s, .jos format %s, %s", strings.TrimSpace("jos "+version.Version+" "+version.Commit[:min(12, len(version.Commit))]), version.Format, version.Go)
	return nil
}

type selfCheckCommand struct {
	// Taken only to name the verb that was meant.
	Other string `arg:"" optional:"" hidden:""`
}

func (c *selfCheckCommand) run(in *invocation) error {
	if c.Other != "" {
		return kernel.Errorf(kernel.CodeUsage, "jos verify checks jos itself, and takes no argument").
			Try("`jos ledger verify %s` checks a run, and `jos validate %s` a document", c.Other, c.Other)
	}
	result, err := in.seat.SelfCheck()
	switch {
	case err != nil:
		return err
	case in.WantsJSON:
		return in.finish(result, result.Code)
	case !result.OK:
		return &kernel.Error{Code: result.Code, Reason: "the example did not pass: " + result.Reason, Hint: result.Hint}
	}
	in.Good("jos works here: it ran an example, and its signed ledger verifies")
	return nil
}
