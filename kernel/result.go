package kernel

import (
	"cmp"
	"path/filepath"

	"github.com/jos-workstation/jos/kernel/internal/criteria"
	"github.com/jos-workstation/jos/kernel/internal/document"
	"github.com/jos-workstation/jos/kernel/internal/fault"
	"github.com/jos-workstation/jos/kernel/internal/progress"
	"github.com/jos-workstation/jos/kernel/ledger"
)

// Receipt is the outcome of one attempt at a step, or of a flow, as the ledger holds it.
type Receipt = progress.Receipt

// Verdict is the outcome of one criterion.
type Verdict = criteria.Verdict

// Result is the format's result object.
type Result struct {
	OK           bool    `json:"ok"`
	Code         int     `json:"code"`
	RunID        *string `json:"run_id"`
	Artifact     *string `json:"artifact"`
	InputVersion string  `json:"input_version,omitempty"`
	// Reason and Unexecutable are the format's own words; Hint says what to do.
	Reason       string            `json:"reason,omitempty"`
	Unexecutable string            `json:"unexecutable,omitempty"`
	Hint         string            `json:"hint,omitempty"`
	Errors       []string          `json:"errors,omitempty"`
	Problems     []Problem         `json:"problems,omitempty"`
	Waiting      *progress.Waiting `json:"waiting,omitzero"`

	Flow  string       `json:"flow,omitempty"`
	Steps []StepResult `json:"steps,omitzero"`
	// Output is nil when no process ran.
	Output *Output `json:"output"`
	// Receipts are in plan order; the ledger has them in the order of their chain.
	Receipts     []*Receipt         `json:"receipts"`
	IntegrityRef *document.Detached `json:"integrity_ref,omitzero"`
	Ledger       string             `json:"ledger,omitempty"`
}

// StepResult is how one step of the document's own flow came out.
type StepResult struct {
	Step   string     `json:"step"`
	Status StepStatus `json:"status"`
	Code   *int       `json:"code,omitzero"`
	Reason string     `json:"reason,omitempty"`
}

// Output is what a step printed.
type Output struct {
	Stdout string `json:"stdout"`
	Stderr string `json:"stderr"`
}

// Refused is the result of a run that err kept from beginning or from ending.
func Refused(err error) Result {
	var result Result
	result.refuse(AsError(err))
	return result
}

func (r *Result) refuse(why *Error) {
	r.OK, r.Code, r.Reason, r.Hint, r.Problems, r.Errors = false, why.Code, why.Reason, why.Hint, why.Problems, fault.Briefs(why.Problems)
	r.InputVersion = cmp.Or(r.InputVersion, why.InputVersion)
	if why.Code == fault.Unexecutable {
		r.Unexecutable = why.Reason
	}
}

// Result is the outcome of a run that has ended. It reads the run's output.
func (r *Run) Result() (Result, error) {
	state := r.record.State
	final := state.Root().Receipt()
	if state.End == nil || final == nil {
		return Result{}, fault.New(fault.NotDone, "%s has not ended", r.record.ID).Try("`jos runs` says whether it is running or was interrupted")
	}
	result := Result{
		OK: final.OK, Code: final.Code, RunID: &r.record.ID, Artifact: &state.End.Artifact, InputVersion: final.InputVersion,
		Reason: final.Reason, Unexecutable: final.Unexecutable, Hint: final.Hint, Errors: final.Errors, Waiting: final.Waiting,
		Receipts: state.Receipts(), IntegrityRef: state.Plan.Detached, Ledger: filepath.Join(r.record.Dir, ledger.FileName),
	}
	if flow := state.Root().Unit.Flow; flow != nil {
		result.Flow, result.Steps = flow.Name, []StepResult{}
	}
	for _, step := range state.Root().Children {
		result.Steps = append(result.Steps, stepResult(step))
	}
	if final.OutputHash == "" {
		return result, nil
	}
	stdout, err := r.record.ReadOutput(final.Output, Stdout)
	if err != nil {
		return result, err
	}
	stderr, err := r.record.ReadOutput(final.Output, Stderr)
	result.Output = &Output{stdout, stderr}
	return result, err
}

func stepResult(step *progress.Step) StepResult {
	result := StepResult{Step: step.Path, Status: step.Status(false), Reason: step.Reason}
	receipt := step.Receipt()
	switch result.Status {
	case StepPending:
		result.Status, result.Reason = StepSkipped, progress.ReasonHalted
	case StepWaiting:
		result.Code = new(fault.NotDone)
	case StepOK:
		result.Code = &receipt.Code
	case StepCancelled:
		result.Code = new(fault.Cancelled)
	default:
		if receipt != nil {
			result.Code, result.Reason = new(cmp.Or(receipt.Code, fault.NotDone)), cmp.Or(step.Reason, receipt.Reason)
		}
	}
	return result
}
