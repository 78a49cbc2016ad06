package kernel_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestExactlyOnePlaceStartsAProcess(t *testing.T) {
	t.Parallel()
	launchers := []string{"ForkExec", "StartProcess", "Exec", "Command", "CommandContext", "Cmd", "Syscall", "RawSyscall", "Syscall6", "RawSyscall6"}
	var sites []string
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			return err
		}
		for _, declaration := range file.Decls {
			ast.Inspect(declaration, func(node ast.Node) bool {
				use, ok := node.(*ast.SelectorExpr)
				if !ok || !slices.Contains(launchers, use.Sel.Name) {
					return true
				}
				if from, ok := use.X.(*ast.Ident); ok && slices.Contains([]string{"os", "exec", "syscall", "unix"}, from.Name) {
					sites = append(sites, path+" "+describe(declaration))
				}
				return true
			})
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	want(t, "call sites", strings.Join(sites, "; "), "internal/supervisor/supervisor.go Run(Capability)")
}

// describe names a function and the type that its first parameter points to.
func describe(declaration ast.Decl) string {
	function, ok := declaration.(*ast.FuncDecl)
	if !ok || function.Type.Params.NumFields() == 0 {
		return "elsewhere"
	}
	first := ""
	ast.Inspect(function.Type.Params.List[0].Type, func(node ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok {
			first = name.Name
		}
		return true
	})
	return function.Name.Name + "(" + first + ")"
}
