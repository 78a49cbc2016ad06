// Package mcp serves jos to agents over the Model Context Protocol, on stdio or
// on streamable HTTP. [Serve] is all there is to call.
//
// It holds no rules. Each call takes an agent's seat of its own, named after
// the client, and package seat decides what that may do.
package mcp
