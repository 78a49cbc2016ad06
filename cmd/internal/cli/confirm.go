package cli

import (
	"bufio"
	"slices"
	"strings"

	"golang.org/x/term"
)

// canAsk reports whether a person is there to answer.
func (in *invocation) canAsk() bool { return in.Terminal() && term.IsTerminal(int(in.Stdin.Fd())) }

// confirm asks a question to which anything but a yes is a no.
func (in *invocation) confirm(question string) bool {
	_ = in.Flush()                                     // Main reports it
	_, _ = in.Stderr.WriteString(question + " [y/N] ") // unseen, it gets no yes
	answer, _ := bufio.NewReader(in.Stdin).ReadString('\n')
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}
