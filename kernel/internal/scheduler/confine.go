package scheduler

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jos-workstation/jos/kernel/internal/capability"
	"github.com/jos-workstation/jos/kernel/internal/fault"
	"github.com/jos-workstation/jos/kernel/internal/plan"
	"github.com/jos-workstation/jos/kernel/internal/progress"
	"github.com/jos-workstation/jos/sandbox"
)

const egressPermission = "net:egress:"

// Confinement is what a run's caller grants to its sandboxed steps.
type Confinement struct {
	// Sandbox has a helper that leads to a call of the kernel's Helper.
	*sandbox.Sandbox
	// Egress is the hosts that a step may reach if it declares them too.
	Egress []string
	// Held is the secrets that no step is to see, without their values.
	Held []sandbox.Held
}

// declaredPolicy is a step's as far as that is known before it has its values.
func declaredPolicy(step *progress.Step) (policy plan.Policy) {
	if step.Parent != nil {
		policy = declaredPolicy(step.Parent)
	}
	return policy.Tighten(step.Unit.Inherited).Tighten(step.Unit.Policy)
}

// egressOf is what both a step and the user grant. A step that declares nothing gets nothing.
func (c Confinement) egressOf(declared capability.Permissions) (granted capability.Permissions) {
	if len(c.Egress) == 0 || declared == nil || slices.Contains(declared, "net:none") {
		return nil
	}
	for _, host := range c.Egress {
		granted = append(granted, egressPermission+host)
	}
	return granted.Narrow(declared)
}

// grantedEgress is what the run's Capability needs for any of its steps to have theirs.
func (e *Execution) grantedEgress() (all capability.Permissions) {
	if len(e.options.Confinement.Egress) == 0 {
		return nil
	}
	for _, step := range e.state.Steps {
		if policy := declaredPolicy(step); policy.Sandbox {
			all = append(all, e.options.Confinement.egressOf(policy.Permissions)...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

// wall is how a step is to be confined, or nil if it is not.
func (e *Execution) wall(step *progress.Step, policy plan.Policy, dir string) (*sandbox.Job, *fault.Error) {
	c, job := e.options.Confinement, &sandbox.Job{Dir: dir, Worker: step.Unit.Engine == plan.FunctionEngine}
	for _, held := range c.Held {
		if slices.Contains(secretsOf(e.state.Plan, step), held.Name) {
			held.Value = e.options.Secrets[held.Name]
			job.Held = append(job.Held, held)
		}
	}
	switch {
	case !policy.Sandbox && len(job.Held) > 0:
		return nil, fault.New(fault.Unexecutable, "%s is a held secret, which only a sandboxed step can use", job.Held[0].Name).Try(`give the step "tier": "sandbox", or run with --sandbox`)
	case !policy.Sandbox && !job.Worker:
		return nil, nil
	case c.Sandbox == nil:
		return nil, unavailable(&sandbox.Refusal{Reason: "the run was given none", Hint: "set Confinement in its options"})
	case job.Worker:
		return &sandbox.Job{Worker: true}, nil
	}
	for _, permission := range c.egressOf(policy.Permissions) {
		job.Egress = append(job.Egress, strings.TrimPrefix(permission, egressPermission))
	}
	return job, nil
}

func unavailable(err error) *fault.Error {
	refused := fault.New(fault.Unexecutable, "sandbox not available: %v", err)
	if refusal, ok := errors.AsType[*sandbox.Refusal](err); ok {
		refused.Hint = refusal.Hint
	}
	return refused
}

// tryWalls builds each kind of wall that a flow will need, so that it is refused
// before its first step and not half way. A lone step is its own trial.
func (e *Execution) tryWalls() *fault.Error {
	tried := map[string]bool{}
	for _, step := range e.state.Steps {
		if step.Unit.Flow != nil || step.Unit.Refusal != nil || len(e.state.Steps) == 1 || step.Settled() {
			continue
		}
		job, refusal := e.wall(step, declaredPolicy(step), step.Unit.Dir)
		if refusal != nil {
			return refusal
		}
		if job == nil {
			continue
		}
		dir, _ := workingFolder(step.Unit.Dir, step.Unit.Cwd) // an earlier step may yet make it
		job.Dir = cmp.Or(dir, job.Dir)
		if kind := fmt.Sprint(job.Dir, job.Worker, len(job.Egress)+len(job.Held) > 0); !tried[kind] {
			if _, err := e.options.Confinement.Try(*job); err != nil {
				return unavailable(err)
			}
			tried[kind] = true
		}
	}
	return nil
}

// recordVisits puts each host that a step was kept from in the ledger as a denial. Its receipt has them all.
func (e *Execution) recordVisits(a attempt) {
	if a.receipt.Sandbox == nil {
		return
	}
	for _, visit := range a.receipt.Sandbox.Visits {
		if visit.Allowed {
			continue
		}
		why := fault.New(fault.Blocked, "egress: %s is not granted", visit.Host)
		if e.recorder.Append("deny", denial{Step: a.step.Path, Reason: why.Reason}); e.options.Denied != nil {
			e.options.Denied(Command{e.ID, a.step.Path, a.job.Dir, a.job.Script, a.job.Argv}, why)
		}
	}
}

// confinementHint says what the wall has probably denied a step that failed.
func (e *Execution) confinementHint(a attempt, stderr string) string {
	proof := a.receipt.Sandbox
	if proof == nil {
		return ""
	}
	const grantHost = `list "net:egress:%[1]s" in its security.permissions (or pass --egress), and "%[1]s" in egress under [sandbox] in config.toml`
	if at := slices.IndexFunc(proof.Visits, func(v sandbox.Visit) bool { return !v.Allowed }); at >= 0 {
		return fmt.Sprintf("the sandbox kept it from %[1]s: "+grantHost, proof.Visits[at].Host)
	}
	for line := range strings.Lines(stderr) {
		has := func(words ...string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(line), word) })
		}
		switch path := outsidePath(line, a.job.Dir); {
		case has("socket", "resolve", "dial ", "network", "name resolution", "getaddrinfo", "connect"):
			return fmt.Sprintf("the sandbox probably denied it the network; to reach a host through HTTPS_PROXY, "+grantHost, "HOST")
		case has("read-only file system", "erofs"), path != "" && has("create", "write", "mkdir", "remove", "touch") && has("permission denied"):
			return fmt.Sprintf("the sandbox probably denied it writing %s: have it write in its working folder or in $TMPDIR, as no grant makes another writable", cmp.Or(path, "there"))
		case path != "" && has("permission denied", "eacces", "operation not permitted"):
			return fmt.Sprintf("the sandbox probably denied it %s: to let steps read and run that, list it or its folder in read under [sandbox] in config.toml", path)
		}
	}
	return e.toolchainHint(a)
}

// toolchainHint is for a program that lies outside the grants, and so may have found the rest of itself missing.
func (e *Execution) toolchainHint(a attempt) string {
	granted := append([]string{"/usr/", "/bin/", "/sbin/", "/nix/", a.job.Dir}, a.receipt.Sandbox.Read...)
	if program := a.outcome.Program; strings.HasPrefix(program, "/") && !slices.ContainsFunc(granted, func(path string) bool { return strings.HasPrefix(program, path) }) {
		return fmt.Sprintf("in the sandbox %s can read nothing beside it; if it needs to, list its folders in read under [sandbox] in config.toml", program)
	}
	return ""
}

// outsidePath is the last path in a line that is not in the working folder.
func outsidePath(line, dir string) string {
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n'\"`‘’:,()[]=", r) })
	for _, word := range slices.Backward(words) {
		if (strings.HasPrefix(word, "/") || strings.HasPrefix(word+"/", "../")) && !strings.HasPrefix(word, dir+"/") && word != "/bin/sh" {
			return word[:min(len(word), 200)]
		}
	}
	return ""
}
