// Package tracker holds the rules for what seats share. Today that is the gate
// queue: questions that block work until someone answers, once.
//
// [Open] does no work; the first call starts the process that keeps the store,
// if none runs. That process is the caller's own binary, which must then call
// [Keep]. Who may answer is not decided here: package seat does that.
package tracker
