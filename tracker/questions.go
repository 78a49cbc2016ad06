package tracker

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

// questionPatience keeps what an agent asked and forgot from staying in the queue for good.
const questionPatience = 24 * time.Hour

// Question is an agent's own request for a yes. Approving does nothing but tell it so.
type Question struct {
	Text   string `json:"text"`
	Detail string `json:"detail,omitempty"`
	Dir    string `json:"dir"`
	Ticket string `json:"ticket,omitempty"`
}

// ProposedRule is a rule that an agent would add to the guard.
type ProposedRule struct {
	Name    string `json:"name"`
	Command string `json:"command"`
	Verdict string `json:"verdict"`
	Reason  string `json:"reason"`
	Safer   string `json:"safer,omitempty"`
	// Scope is the project as the guard knows it, and Dir the work tree that it was proposed in.
	Scope string `json:"scope"`
	Dir   string `json:"dir"`
}

// Ask opens a gate for a question. Each asking has a gate of its own, so that an old yes is never taken for a new one.
func (g Gates) Ask(ctx context.Context, seat string, q Question) (Gate, error) {
	const longestText, longestDetail = 500, 16 << 10
	switch {
	case strings.TrimSpace(q.Text) == "":
		return Gate{}, invalid("the question is empty").try("say in a line what you want a yes for")
	case utf8.RuneCountInString(q.Text) > longestText || len(q.Detail) > longestDetail:
		return Gate{}, invalid("a question may have 500 characters, and its detail 16 KiB").try("keep what a person needs to decide")
	}
	title, _, _ := strings.Cut(strings.TrimSpace(q.Text), "\n")
	return g.open(ctx, Gate{Asker: seat, Title: title, Request: &Request{Question: &q}, Deadline: g.db.clock().Add(questionPatience)})
}

// ProposeRule opens a gate for a rule. The gate stays in the queue after its
// answer, until the caller has acted on that and closed it.
func (g Gates) ProposeRule(ctx context.Context, seat string, rule ProposedRule) (Gate, error) {
	const longest = 2000
	if len(rule.Command)+len(rule.Reason)+len(rule.Safer) > longest {
		return Gate{}, invalid("the rule is over 2,000 bytes").try("name one command, and say why in a sentence")
	}
	if err := checkWords("name", rule.Name); err != nil {
		return Gate{}, err
	}
	return g.open(ctx, Gate{Asker: seat, Title: "add the rule " + rule.Name, Request: &Request{Rule: &rule}})
}

func (g Gates) open(ctx context.Context, gate Gate) (Gate, error) {
	random := make([]byte, 8)
	_, _ = rand.Read(random) // it never fails
	request, err := encode(gate.Request)
	if err != nil {
		return Gate{}, err
	}
	gate.ID, gate.Digest, gate.Asked = fmt.Sprintf("gate_%x", random), fmt.Sprintf("sha256:%x", sha256.Sum256(request)), g.db.clock()
	return g.File(ctx, gate)
}
