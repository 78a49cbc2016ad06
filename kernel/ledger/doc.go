// Package ledger writes, follows, verifies and meters the record of a run.
//
// A ledger is the file ledger.jsonl in a run's folder: one JSON entry a line,
// each holding the hash of the one before. When the run ends, seal.json beside
// it signs the last hash with Ed25519. [Verify] checks both, [Reader] follows a
// ledger while it grows, [Meter] adds one up, and [Export] puts one in a single
// file for another machine. Only the kernel has reason to
// use a [Writer].
package ledger
