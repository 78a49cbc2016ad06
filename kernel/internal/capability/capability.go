// Package capability says who may run which document, with what permissions
// and within what budget. No process starts without one.
package capability

import (
	"time"

	"github.com/jos-workstation/jos/kernel/internal/fault"
	"github.com/jos-workstation/jos/kernel/internal/ids"
)

// lifetime is long because a run may wait at a gate for as long as people take.
const lifetime = 365 * 24 * time.Hour

// Capability is a grant to run one artifact.
type Capability struct {
	ID          string      `json:"cap"`
	Trust       string      `json:"trust"`
	Subject     Subject     `json:"subject"`
	Object      Object      `json:"object"`
	Context     Context     `json:"context"`
	Permissions Permissions `json:"permissions"`
	Budget      Limits      `json:"budget"`
	Issued      time.Time   `json:"issued"`
	Expires     time.Time   `json:"expires"`
	Signature   string      `json:"signature,omitempty"`

	// issuedHere cannot be set by decoding, so a local grant cannot arrive as data.
	issuedHere bool
}

// Subject is who runs.
type Subject struct {
	ID string `json:"id"`
}

// Object is what runs.
type Object struct {
	Artifact string `json:"artifact"`
}

// Context is where it runs.
type Context struct {
	RuntimeClass string `json:"runtime_class"`
	HostClass    string `json:"host_class"`
	CtxClass     string `json:"ctx_class"`
}

// Admit grants subject a run of artifact in this process.
func Admit(subject, artifact string, permissions Permissions, budget Limits, now time.Time, egress ...string) *Capability {
	now = now.UTC().Truncate(time.Second)
	return &Capability{
		ID: ids.Mint("cap", now), Trust: "local-trusted", Subject: Subject{subject}, Object: Object{artifact},
		Context:     Context{RuntimeClass: "user", HostClass: "localhost", CtxClass: "local"},
		Permissions: append(Local(), egress...).Narrow(permissions), Budget: budget, Issued: now, Expires: now.Add(lifetime), issuedHere: true,
	}
}

// Derive grants a step what both c and the step's own declarations allow, so
// that it can never have more than c.
func (c *Capability) Derive(artifact string, permissions Permissions, budget Limits, now time.Time) *Capability {
	child := *c
	child.ID, child.Object = ids.Mint("cap", now), Object{artifact}
	child.Permissions, child.Budget = c.Permissions.Narrow(permissions), c.Budget.Min(budget)
	return &child
}

// Check refuses, unless c is a live grant of these permissions for artifact.
func (c *Capability) Check(artifact string, now time.Time, needed ...string) *fault.Error {
	switch {
	case c.Trust == "signed" && c.Signature == "":
		return denied("trust signed without a signature")
	case c.Trust == "signed":
		return denied("no issuer of signed capabilities is trusted")
	case !c.issuedHere:
		return denied("not issued in this process (local-trusted does not cross a process boundary)")
	case !now.Before(c.Expires):
		return denied("expired").Try("start the run again")
	case c.Object.Artifact != artifact:
		return denied("object.artifact does not match the document")
	}
	for _, permission := range needed {
		if !c.Permissions.Cover(permission) {
			return denied("permission "+permission+" not granted").
				Try("add %q to security.permissions, in the document and in each .jos/manifest.jos above it that lists any", permission)
		}
	}
	if seconds := c.Budget.Seconds; seconds != nil && *seconds <= 0 {
		return fault.New(fault.Budget, "capability: budget.seconds is not positive")
	}
	return nil
}

func denied(why string) *fault.Error { return fault.New(fault.Blocked, "capability: %s", why) }
