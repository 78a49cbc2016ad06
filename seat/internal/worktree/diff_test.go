package worktree

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// diffAfter commits a.txt, runs one script, takes a note, runs another, and compares.
func diffAfter(t *testing.T, before, after string) (diff Diff, noted Note) {
	t.Helper()
	root := t.TempDir()
	environ := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}
	noteAfter := func(script string) Note {
		shell := exec.Command("sh", "-ec", script)
		shell.Dir, shell.Env = root, environ
		if output, err := shell.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", script, err, output)
		}
		note, err := Take(t.Context(), root, environ)
		if err != nil {
			t.Fatal(err)
		}
		return note
	}
	noted = noteAfter("git init -q; git config user.name T; git config user.email t@example.com; echo one >a.txt; git add .; git commit -qm first; " + before)
	noted.Keep()
	diff, err := noted.Diff(t.Context(), environ, noteAfter(after))
	if err != nil {
		t.Fatal(err)
	}
	return diff, noted
}

func inALine(diff Diff) string {
	var files []string
	for _, file := range diff.Files {
		files = append(files, fmt.Sprintf("%s(%s)%s", file.Path, file.Remark, strings.Join(file.Lines[min(1, len(file.Lines)):], "|")))
	}
	return strings.Join(files, " ")
}

func TestADiffHasOnlyWhatChangedSinceTheNote(t *testing.T) {
	for _, c := range []struct{ name, before, after, want string }{
		{"clean", "", "echo two >a.txt", "a.txt()-one|+two"},
		{"dirty", "echo two >>a.txt", "echo three >>a.txt", "a.txt() one| two|+three"},
		{"untracked", "echo x >b; echo same >c", "echo y >b", "b()-x|+y"},
		{"reverted", "echo two >a.txt", "echo one >a.txt", "a.txt()-two|+one"},
		{"added and deleted", "", "rm a.txt; echo x >'*'", "*(new)+x a.txt(deleted)-one"},
		{"restored", "rm a.txt", "echo one >a.txt", "a.txt(new)+one"},
		{"committed", "", "echo two >a.txt; git commit -qam second", "a.txt()-one|+two"},
		{"only committed", "printf 'x\\0' >a.txt", "git commit -qam second", ""},
		{"first commit", "git checkout -q --orphan new", "echo two >a.txt; git commit -qam first", "a.txt()-one|+two"},
		{"mode", "", "chmod +x a.txt", "a.txt(now executable)"},
		{"link", "", "ln -s a.txt b", "b(new, a link)+a.txt"},
		{"pipe", "", "rm a.txt; mkfifo a.txt", "a.txt(" + notText + ")"},
		{"binary", "", "printf 'x\\0' >a.txt", "a.txt(" + notText + ")"},
		{"large", "", "seq 100000 >a.txt", "a.txt(" + tooLarge + ")"},
		{"was large", "seq 100000 >a.txt", "echo two >a.txt", "a.txt(" + notKept + ")"},
		{"hidden by an attribute", "echo '* -diff' >.gitattributes", "echo two >a.txt", "a.txt()-one|+two"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if diff, _ := diffAfter(t, c.before, c.after); inALine(diff) != c.want {
				t.Errorf("got %q, want %q", inALine(diff), c.want)
			}
		})
	}
}

func TestSecretsAreNeitherKeptNorShown(t *testing.T) {
	diff, noted := diffAfter(t, "echo TOKEN=1 >.env", "echo TOKEN=2 >.env")
	if inALine(diff) != ".env("+keptSecret+")" || len(noted.Texts) > 0 {
		t.Errorf("shown: %s; kept: %v", inALine(diff), noted.Texts)
	}
}

func TestNoDiffDriverRuns(t *testing.T) {
	diff, noted := diffAfter(t,
		"echo '* diff=own' >.gitattributes; for key in external own.command own.textconv; do git config diff.$key 'touch ran; cat'; done",
		"echo two >a.txt; git commit -qam second; echo three >a.txt")
	if _, err := os.Stat(filepath.Join(noted.Root, "ran")); err == nil || inALine(diff) != "a.txt()-one|+three" {
		t.Errorf("a driver ran: %v; the diff: %s", err == nil, inALine(diff))
	}
}

func TestNotesAndDiffsAreBounded(t *testing.T) {
	diff, noted := diffAfter(t, "for i in $(seq 20); do seq 30000 >big$i; done", "printf '%5000s\\n' x >a.txt; for i in $(seq 10 29); do seq 500 >new$i; done")
	kept, lines := 0, 0
	for _, text := range noted.Texts {
		kept += len(text)
	}
	for _, file := range diff.Files {
		lines += len(file.Lines)
	}
	if kept == 0 || kept > mostKept || lines != mostLines || len(diff.Files)+diff.Omitted != 21 || diff.Files[1].Omitted != 501-mostFileLines {
		t.Errorf("%d bytes kept; %d lines of %d files shown, and %d files left out", kept, lines, len(diff.Files), diff.Omitted)
	}
	if long := diff.Files[0].Lines[2]; !strings.HasSuffix(long, " [and 4001 more bytes]") {
		t.Errorf("a long line has %d bytes", len(long))
	}
	if diff, _ = diffAfter(t, "", "touch $(seq 60)"); len(diff.Files) != mostFiles || diff.Omitted != 60-mostFiles {
		t.Errorf("%d files shown, and %d left out", len(diff.Files), diff.Omitted)
	}
}
