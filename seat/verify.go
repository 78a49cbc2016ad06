package seat

import (
	"crypto/ed25519"
	"os"
	"path/filepath"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/kernel/ledger"
	"github.com/jos-workstation/jos/seat/internal/keys"
)

// ledgerPath finds a run's ledger. ref may also be a ledger under another name.
func (r *Runs) ledgerPath(ref string) (string, error) {
	path := r.seat.Env.Abs(ref)
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && ref != "last" && !kernel.IsDocument(ref) {
		return path, nil
	}
	dir, err := r.Find(ref)
	return filepath.Join(dir, ledger.FileName), err
}

// Verify checks a run's ledger, and that this user's key sealed it.
func (r *Runs) Verify(ref string) (ledger.Report, error) {
	path, err := r.ledgerPath(ref)
	if err != nil {
		return ledger.Report{}, err
	}
	report, err := ledger.Verify(path)
	if err != nil {
		return report, unreadableLedger(err)
	}
	return r.judgeSigner(report)
}

// Meter adds up a run, if its ledger verifies.
func (r *Runs) Meter(ref string) (ledger.Summary, error) {
	path, err := r.ledgerPath(ref)
	if err != nil {
		return ledger.Summary{}, err
	}
	summary, report, err := ledger.Meter(path)
	if err != nil {
		return summary, unreadableLedger(err)
	}
	if report, err = r.judgeSigner(report); err == nil && !report.OK {
		err = kernel.Errorf(kernel.CodeNotDone, "ledger_invalid: %s", report.Detail).Try("only a ledger that verifies is added up")
	}
	return summary, err
}

func unreadableLedger(err error) error {
	return kernel.Errorf(kernel.CodeInvalid, "%v", err).Try("`jos runs` lists the runs")
}

// judgeSigner fails an intact ledger that another key sealed: anyone can
// rewrite a ledger and sign the result.
func (r *Runs) judgeSigner(report ledger.Report) (ledger.Report, error) {
	if !report.OK {
		return report, nil
	}
	own, err := r.seat.keys().Signing()
	if err != nil {
		return report, err
	}
	if own == nil || ledger.KeyText(ed25519.PublicKey(own[ed25519.SeedSize:])) != report.Signer {
		report.OK, report.Reason, report.FirstBadSeq = false, "unknown_signer", report.Count
		report.Detail = "intact, unknown signer: the seal on its last entry is by " + report.Signer
	}
	return report, nil
}

func (s *Seat) keys() keys.Folder { return keys.Folder(s.path("keys")) }
