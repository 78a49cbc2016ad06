// Package seat is the one API under jos's front ends. A [Seat] is one person
// or agent: it knows who acts, what they may do, and where their files are.
//
// [Open] reads nothing but the environment that it is given; the configuration,
// the signing key and the store are each opened when first needed. Everything
// that changes something goes through one of a Seat's topics, such as
// [Seat.Runs] or [Seat.Gates]. Errors are
// those of package kernel: a code, a reason and a next step.
package seat
