package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jos-workstation/jos/cmd/internal/report"
	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/themes"
)

type verifyLedgerCommand struct{ runArgument }

func (c *verifyLedgerCommand) run(in *invocation) error {
	verified, err := in.seat.Runs.Verify(c.ID, "")
	code := kernel.CodeDone
	if !verified.OK {
		code = kernel.CodeNotDone
	}
	switch {
	case err != nil:
		return err
	case in.WantsJSON:
		return in.finish(verified, code)
	case !verified.OK:
		return kernel.Errorf(code, "%s does not verify (%s): %s", c.ID, verified.Reason, verified.Detail).Try("do not rely on what it says from that entry on")
	}
	in.Good("%s verifies: %d entries, chained and signed", report.Text(verified.Run), verified.Count)
	in.Field("head", verified.Head)
	in.Field("signer", verified.Signer)
	return nil
}

type meterCommand struct{ runArgument }

func (c *meterCommand) run(in *invocation) error {
	summary, err := in.seat.Runs.Meter(c.ID)
	if err != nil {
		return err
	}
	if in.WantsJSON {
		return in.JSON(summary)
	}
	took := func(ms int64) string { return themes.Duration(time.Duration(ms) * time.Millisecond) }
	rows := [][]string{{"step", "attempts", "time"}}
	for _, step := range summary.Steps {
		rows = append(rows, []string{report.Text(step.Step), strconv.Itoa(step.Attempts), took(step.DurationMS)})
	}
	in.Line(in.Theme().Title.Render(report.Text(summary.Run)))
	in.Table(append(rows, []string{"total", strconv.Itoa(summary.Attempts), took(summary.DurationMS)}))
	in.Line("")
	in.Field("engines", report.Text(strings.Join(summary.Engines, ", ")))
	in.Field("tokens in", reported(summary.TokensIn))
	in.Field("tokens out", reported(summary.TokensOut))
	in.Field("cost, USD", reported(summary.CostUSD))
	in.Field("cache hits", strconv.Itoa(summary.CacheHits))
	in.Field("approvals", strconv.Itoa(summary.Approvals))
	in.Field("denials", strconv.Itoa(summary.Denials))
	return nil
}

func reported(meter *float64) string {
	if meter == nil {
		return "not reported"
	}
	return fmt.Sprint(*meter)
}
