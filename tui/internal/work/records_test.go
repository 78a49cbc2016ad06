package work

import (
	"testing"

	"github.com/jos-workstation/jos/kernel/ledger"
	"github.com/jos-workstation/jos/seat"
	"github.com/jos-workstation/jos/tui/internal/uitest"
)

func TestAVerificationTellsOfSignersAndEarlierRuns(t *testing.T) {
	var lines []string
	for _, verification := range []seat.Verification{
		{Report: ledger.Report{OK: true, Count: 4, Signer: "ed25519:a"}, Resumes: []string{"run_2"}, Absent: "run_1"},
		{Report: ledger.Report{Reason: "unknown_signer", Detail: "sealed by ed25519:b"}},
		{Report: ledger.Report{Reason: "revoked_signer", Detail: "sealed by ed25519:c"}},
	} {
		lines = append(lines, verified(uitest.Look(), verification)...)
	}
	uitest.Frame(t, lines, `
✓ Ledger verified: 4 entries, sealed with a key that you trust
  ed25519:a
✓ It resumes run_2, which was checked too
▲ It resumes run_1, which is no longer kept and was not checked
✗ The signer is unknown, so anyone may have written this.
  sealed by ed25519:b
  `+"`jos keys trust`"+` accepts a signer whom you know
✗ The signer's key is revoked.
  sealed by ed25519:c
  run the document again for a record that you can trust`)
}
