// Package transport carries a server's messages, over stdio or HTTP.
package transport

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	largestMessage = 16 << 20
	// grace is how long requests have to be answered after the input has ended, as it does at once when piped.
	grace = 2 * time.Second
)

// Stdio serves one client until its input or ctx ends.
func Stdio(ctx context.Context, server *sdk.Server, in io.Reader, out io.Writer) error {
	replies := &lineWriter{out: out, wrote: make(chan struct{}, 1)}
	sound, sieve := io.Pipe()
	go func() {
		asked, err := sift(bufio.NewReader(in), sieve, replies)
		replies.await(asked)
		_ = sieve.CloseWithError(err) // it never fails
	}()
	err := server.Run(ctx, &sdk.IOTransport{Reader: sound, Writer: replies, MaxLineLength: -1})
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// sift passes messages on and answers all other lines itself, since the SDK
// would hang up on them. asked is how many lines were due an answer.
func sift(in *bufio.Reader, sound, replies io.Writer) (asked int, err error) {
	refuse := func(code int, why string) error {
		asked++
		_, err := fmt.Fprintf(replies, answerStart+`null,"error":{"code":%d,"message":%q}}`+"\n", code, why)
		return err
	}
	for {
		line, tooLong, err := readLine(in)
		line = bytes.TrimSpace(line)
		switch message, malformed := jsonrpc.DecodeMessage(line); {
		case err != nil:
		case tooLong:
			err = refuse(jsonrpc.CodeInvalidRequest, "the message is over 16 MiB; send less at once")
		case len(line) == 0:
		case !json.Valid(line):
			err = refuse(jsonrpc.CodeParseError, "the line is not JSON; send one JSON-RPC message a line")
		case malformed != nil:
			err = refuse(jsonrpc.CodeInvalidRequest, "the line is no JSON-RPC 2.0 message; send one a line, and no batch")
		default:
			if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
				asked++
			}
			_, err = sound.Write(append(line, '\n'))
		}
		if err != nil {
			return asked, err
		}
	}
}

// readLine keeps no more of a line than a message may have.
func readLine(in *bufio.Reader) (line []byte, tooLong bool, err error) {
	for more := true; more && err == nil; {
		var part []byte
		part, more, err = in.ReadLine()
		if tooLong = tooLong || len(line)+len(part) > largestMessage; !tooLong {
			line = append(line, part...)
		}
	}
	return line, tooLong, err
}

// answerStart begins each answer and no notification. The server sends no requests.
const answerStart = `{"jsonrpc":"2.0","id":`

// lineWriter keeps the lines of two writers apart, and counts the answers among them.
type lineWriter struct {
	mutex   sync.Mutex
	out     io.Writer
	answers atomic.Int64
	wrote   chan struct{}
}

func (w *lineWriter) Write(line []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	n, err := w.out.Write(line)
	if bytes.HasPrefix(line, []byte(answerStart)) {
		w.answers.Add(1)
	}
	select {
	case w.wrote <- struct{}{}:
	default:
	}
	return n, err
}

// await returns when this many answers have been written, or the grace is over.
func (w *lineWriter) await(answers int) {
	for over := time.After(grace); w.answers.Load() < int64(answers); {
		select {
		case <-w.wrote:
		case <-over:
			return
		}
	}
}

func (*lineWriter) Close() error { return nil }
