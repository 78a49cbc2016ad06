// Package keeper shares one Badger store among processes. Serve is the body of
// the process that owns the store; a Client starts it when none answers.
//
// # Protocol
//
// A frame is a big-endian uint32 length, then that many bytes, 4 MiB at most:
// a kind and its fields. A number is a uvarint, bytes are a length and the
// bytes, and a list is a count and its members.
//
// A client sends hello and its first request in one write. The keeper sends its
// own hello before it acts on anything, then one reply to each request, in
// turn. A client that wants calls side by side opens more connections.
//
//	request                              reply
//	1 hello   version                    1 hello   version
//	2 get     key                        16 ok     version value
//	3 scan    prefix after limit         16 ok     revision more [key version value]
//	4 commit  [key version]              16 ok     revision
//	          [key delete value]
//	5 wait    after                      16 ok     revision
//
//	other replies
//	17 conflict
//	18 failed     message                nothing was written
//	19 unsure     message                the commit may have applied
//	20 leaving    successor's version    nothing was done; ask the next keeper
//	21 heartbeat                         a wait goes on; its reply follows
//
// A keeper serves every version up to its own, and leaves when a hello names a
// newer one. So that this works between any two versions, the framing, hello
// and leaving never change.
package keeper
