// Package tui is the workstation's screen: documents, gates, tickets and the
// guard's decisions on the left, and on the right the graph and the detail of
// what is selected.
//
// The model here only lays out, focuses and routes. Under internal, feed reads
// the disk and the store, work changes things, each pane has a package, and
// every key and every command of the palette is a row of the table in actions.go.
package tui
