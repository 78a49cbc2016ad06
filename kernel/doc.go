// Package kernel loads, validates, plans and runs .jos documents. It can be
// used alone as a library: it reads no configuration and opens no store.
//
// [Validate] says what is wrong with a document. [Load] resolves one into a
// [Plan], and [Start] runs that, leaving a folder with the plan, the steps'
// output and a signed ledger. [Open] and [Follow] read such a folder from any
// process, while the run goes on or long after. A run that reaches a human gate
// and gets no answer parks, and [Run.Resume] takes it up again.
//
// Every error that a person can act on is an [*Error], with the exit code of
// the format and a next step.
package kernel
