package worktree

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unicode/utf8"
)

const (
	largestText = 256 << 10
	mostKept    = 2 << 20
)

// Why a file has no diff.
const (
	tooLarge   = "too large to show"
	notText    = "not text"
	notKept    = "it had uncommitted changes already, of which no copy was kept"
	keptSecret = "not shown, since such files hold secrets"
)

// version is a file at one moment.
type version struct {
	// kind is empty if there is no such file.
	kind, text string
	// unknown is why there is no text.
	unknown string
}

const (
	plainFile  = "a plain file"
	executable = "executable"
	link       = "a link"
)

func textual(kind, content string) version {
	if strings.Contains(content, "\x00") || !utf8.ValidString(content) {
		return version{kind: kind, unknown: notText}
	}
	return version{kind: kind, text: content}
}

// holdsSecrets goes by the name alone. Such a file is neither copied nor shown.
func holdsSecrets(name string) bool {
	return slices.ContainsFunc([]string{
		".env", ".env.*", "*.env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", "credentials", "credentials.json",
		"id_rsa", "id_ecdsa", "id_ed25519", "*.pem", "*.key", "*.tfvars", "*.tfstate",
	}, func(pattern string) bool {
		matches, _ := path.Match(pattern, path.Base(name)) // the patterns are sound
		return matches
	})
}

// Keep copies into the note the text that git cannot give back later: that of
// the changed files. The smallest come first, so that the most fit.
func (n *Note) Keep() {
	root, err := os.OpenRoot(n.Root)
	if err != nil {
		return // a diff then says that nothing was kept
	}
	defer root.Close()
	sizes := map[string]int64{}
	for name := range n.Changes {
		if info, err := root.Lstat(name); err == nil && info.Mode().IsRegular() && !holdsSecrets(name) {
			sizes[name] = info.Size()
		}
	}
	n.Texts = map[string]string{}
	room := int64(mostKept)
	for _, name := range slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Or(cmp.Compare(sizes[a], sizes[b]), cmp.Compare(a, b)) }) {
		if room -= sizes[name]; room < 0 {
			return
		}
		// It may have been written to since its fingerprint was taken.
		if now := onDisk(root, name); strings.HasSuffix(n.Changes[name], fmt.Sprintf(" %x", sha256.Sum256([]byte(now.text)))) {
			n.Texts[name] = now.text
		}
	}
}

// onDisk follows no link out of the tree, and waits for no pipe.
func onDisk(root *os.Root, name string) version {
	info, err := root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return version{}
	case err != nil:
		return version{unknown: err.Error()}
	case info.Mode()&os.ModeSymlink != 0:
		target, _ := root.Readlink(name) // a link that went away leads nowhere
		return textual(link, target+"\n")
	case !info.Mode().IsRegular():
		return version{unknown: notText}
	case info.Size() > largestText:
		return version{unknown: tooLarge}
	}
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return version{unknown: err.Error()}
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, largestText))
	switch {
	case err != nil:
		return version{unknown: err.Error()}
	case info.Mode()&0o100 != 0:
		return textual(executable, string(content))
	}
	return textual(plainFile, string(content))
}

// noted is a file as it was when the note was taken.
func (n Note) noted(ctx context.Context, environ []string, name string) version {
	mark, changed := n.Changes[name]
	text, kept := n.Texts[name]
	switch target, linked := strings.CutPrefix(mark, linkMark); {
	case !changed:
		return committed(ctx, n.Root, environ, n.Head, name)
	case mark == deleted:
		return version{}
	case linked:
		return textual(link, target+"\n")
	case !kept:
		return version{unknown: notKept}
	case strings.HasPrefix(mark, "100 "):
		return textual(executable, text)
	}
	return textual(plainFile, text)
}

// committed reads the bare object, which takes none of the repository's filters.
func committed(ctx context.Context, root string, environ []string, commit, name string) version {
	if commit == noCommit {
		return version{}
	}
	environ = append(slices.Clone(environ), "GIT_LITERAL_PATHSPECS=1", "GIT_NO_LAZY_FETCH=1")
	entry, err := git(ctx, root, environ, "ls-tree", "-l", "-z", "--end-of-options", commit, name)
	if err != nil {
		return version{unknown: err.Error()}
	}
	fields := strings.Fields(entry) // mode, type, object, size, name
	if len(fields) < 4 || fields[1] == "tree" {
		return version{}
	}
	if size, err := strconv.Atoi(fields[3]); err != nil {
		return version{unknown: notText} // a submodule
	} else if size > largestText {
		return version{unknown: tooLarge}
	}
	content, err := git(ctx, root, environ, "cat-file", "blob", fields[2])
	switch {
	case err != nil:
		return version{unknown: err.Error()}
	case fields[0] == "120000":
		return textual(link, content+"\n")
	case fields[0] == "100755":
		return textual(executable, content)
	}
	return textual(plainFile, content)
}
