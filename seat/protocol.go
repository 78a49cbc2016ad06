package seat

import _ "embed" // for the protocol

// Protocol tells an agent how to work through jos, in Markdown.
//
//go:embed protocol.md
var Protocol string
