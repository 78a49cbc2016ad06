package guard

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// rewriting is a rule that mends a line, for those who have asked for it by name.
type rewriting struct {
	Rule
	apply func(line string, world World) string
}

func rewrites() []rewriting {
	return []rewriting{{Rule{
		Name: "uv-run", Verdict: Rewrite, Reason: "this project's Python runs in the environment that uv keeps",
		Stops: []string{"pytest -q", "python3 manage.py check"},
	}, throughUV}}
}

// throughUV puts `uv run` in front of Python and its usual tools, in a work tree that is a Python project.
func throughUV(line string, world World) string {
	file, err := parse(line)
	// A line that goes elsewhere, or picks an environment, may not mean this project's.
	if err != nil || containsAny(" "+line, " cd ", "(cd ", "pushd ", "activate") || !world.Exists(world.Tree+"/uv.lock") && !world.Exists(world.Tree+"/pyproject.toml") {
		return line
	}
	var rewritten strings.Builder
	copied := 0
	syntax.Walk(file, func(node syntax.Node) bool {
		c, ok := node.(*syntax.CallExpr)
		if ok && len(c.Args) > 0 && among(c.Args[0].Lit(), "python python3 pytest mypy ruff") && int(c.Args[0].Pos().Offset()) >= copied {
			at := int(c.Args[0].Pos().Offset())
			rewritten.WriteString(line[copied:at] + "uv run ")
			copied = at
		}
		return true
	})
	return rewritten.String() + line[copied:]
}
