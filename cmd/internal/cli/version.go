package cli

import (
	"runtime"
	"runtime/debug"
	"strings"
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
