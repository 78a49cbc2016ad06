package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/seat"
)

type commandInput struct {
	Command string   `json:"command" jsonschema:"A program. No shell reads it."`
	Args    []string `json:"args,omitempty" jsonschema:"Its arguments."`
	Cwd     string   `json:"cwd,omitempty" jsonschema:"A folder under the root; by default the root."`
	Timeout int      `json:"timeout,omitempty" jsonschema:"Seconds; 30 by default." range:"1,600"`
}

type commandOutput struct {
	Run    string `json:"run"`
	Stdout string `json:"stdout"`
	Stderr string `json:"stderr"`
}

// alone sees a run of one step to its end, and fails as that step does.
func (c *call) alone(ctx context.Context, held *seat.Held) (stepReport, error) {
	c.attend(ctx, held)
	run, err := held.Wait()
	if err != nil {
		return stepReport{}, err
	}
	step := run.Step(0)
	report, err := reportStep(run, step, fullOutput)
	if receipt := step.Receipt; receipt != nil && !receipt.OK {
		hint := cmp.Or(receipt.Hint, "mend that and call again")
		switch { // the kernel's own hints for these are about documents
		case receipt.Code == kernel.CodeTimeout:
			hint = "give it a longer timeout"
		case strings.HasPrefix(receipt.Reason, "cannot start"):
			hint = "name one program that is installed, and put its arguments in args"
		}
		return report, kernel.Errorf(receipt.Code, "%s: %s", held.ID, receipt.Reason).Try("%s\n%s%s", hint, report.Stdout, report.Stderr)
	}
	return report, cmp.Or(err, ctx.Err())
}

func runCommand(ctx context.Context, c *call, in commandInput) (commandOutput, error) {
	argv := append([]string{in.Command}, in.Args...)
	c.log(fmt.Sprintf("%s asks to run %q in %q", c.Identity().Name, argv, cmp.Or(in.Cwd, ".")))
	held, err := c.files.Command(in.Cwd, argv, time.Duration(in.Timeout)*time.Second)
	if err != nil {
		return commandOutput{}, err
	}
	step, err := c.alone(ctx, held)
	return commandOutput{held.ID, step.Stdout, step.Stderr}, err
}

func shellTools() []tool {
	return []tool{define("run_command", runs, "Run a program with no shell and no stdin, if the guard allows it. An exit code other than 0 is an error, with the output.", runCommand)}
}

type planInput struct {
	documentInput
	Flow  string `json:"flow,omitempty" jsonschema:"The flow, if not main."`
	Input string `json:"input,omitempty" jsonschema:"The run's input, as JSON text."`
	With  string `json:"with,omitempty" jsonschema:"A template's slots, as the JSON text of an object."`
}

func (c *call) plan(ctx context.Context, in planInput) (*kernel.Plan, error) {
	path, err := c.files.Readable(ctx, in.Document)
	if err != nil {
		return nil, err
	}
	return c.Documents.Plan(path, kernel.PlanOptions{Flow: in.Flow, Input: in.Input, With: in.With})
}

// see attends a run until it ends or parks. Only a run that failed is an error.
func (c *call) see(ctx context.Context, held *seat.Held) (runReport, error) {
	c.attend(ctx, held)
	run, err := held.Wait()
	if err != nil {
		return runReport{}, err
	}
	if summary := run.Summary(); summary.Status != kernel.Done && summary.Status != kernel.Waiting {
		top := run.Step(0)
		fault := kernel.Errorf(*cmp.Or(summary.Code, new(kernel.CodeNotDone)), "%s is %s: %s", held.ID, summary.Status, top.Reason)
		return runReport{}, withFailures(fault.Try("%s", top.Hint), held)
	}
	return reportRun(run, "")
}

func runningTools() []tool {
	return []tool{
		define("jos_run", runs, "Run a .jos document; each step passes the guard. At a human gate the run parks as waiting, and a person's answer resumes it.",
			func(ctx context.Context, c *call, in planInput) (runReport, error) {
				plan, err := c.plan(ctx, in)
				if err != nil {
					return runReport{}, err
				}
				held, err := c.Runs.Start(plan, seat.StartOptions{})
				if err != nil {
					return runReport{}, err
				}
				return c.see(ctx, held)
			}),
	}
}

type resumeInput struct {
	runInput
	Again []string `json:"again,omitempty" jsonschema:"Steps that failed or were cut off, to run once more."`
}

type replayInput struct {
	runInput
	Mode string `json:"mode" jsonschema:"verify runs nothing; the others run some or all steps again." enum:"verify,deterministic,full"`
}

// onRun gives a tool's body the run that its input names.
func onRun[In interface{ ref() string }, Out any](do func(context.Context, *call, *kernel.Run, In) (Out, error)) func(context.Context, *call, In) (Out, error) {
	return func(ctx context.Context, c *call, in In) (out Out, err error) {
		run, err := c.openRun(in.ref())
		if err != nil {
			return out, err
		}
		return do(ctx, c, run, in)
	}
}

func (in runInput) ref() string { return in.Run }

func replay(ctx context.Context, c *call, run *kernel.Run, in replayInput) (kernel.Replayed, error) {
	held, original, err := c.Runs.Replay(run, in.Mode, nil)
	if err != nil {
		return kernel.Replayed{}, err
	}
	c.attend(ctx, held)
	if run, err = held.Wait(); err != nil {
		return kernel.Replayed{}, err
	}
	return original.Compare(run), nil
}

func moreRunningTools() []tool {
	return []tool{
		define("jos_resume", runs, "Go on with a parked, interrupted or failed run.", onRun(func(ctx context.Context, c *call, run *kernel.Run, in resumeInput) (runReport, error) {
			held, err := c.Runs.Resume(ctx, run, seat.ResumeOptions{Again: in.Again})
			if err != nil {
				return runReport{}, err
			}
			return c.see(ctx, held)
		})),
		define("jos_cancel", replaces, "Stop a run, or give up a parked one.", onRun(func(ctx context.Context, c *call, run *kernel.Run, _ runInput) (runReport, error) {
			if err := c.Runs.Cancel(ctx, run); err != nil {
				return runReport{}, err
			}
			if _, err := run.Refresh(); err != nil {
				return runReport{}, err
			}
			return reportRun(run, "")
		})),
		define("jos_replay", runs, "Check or repeat a run, and compare step by step.", onRun(replay)),
	}
}

type crystallized struct {
	Served   []string `json:"crystallized"`
	WouldRun []string `json:"would_run"`
	Notes    []string `json:"notes"`
}

func crystallize(ctx context.Context, c *call, in planInput) (result crystallized, err error) {
	plan, err := c.plan(ctx, in)
	if err != nil {
		return result, err
	}
	held, err := c.Runs.StartFresh(plan, seat.StartOptions{})
	if err != nil {
		return result, err
	}
	if _, err := c.see(ctx, held); err != nil {
		return result, err
	}
	run, _ := held.Wait() // see has had its error
	crystals, notes, err := c.Runs.Crystallize(run)
	return crystallized{crystals.Steps, crystals.Left, notes}, err
}

func crystalTools() []tool {
	return []tool{define("jos_crystallize", runs, "Run a folder's flow, and keep its outputs under its .jos folder to serve from now on.", crystallize)}
}
