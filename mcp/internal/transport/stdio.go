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

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const largestMessage = 16 << 20

// Stdio serves one client until its input or ctx ends.
func Stdio(ctx context.Context, server *sdk.Server, in io.Reader, out io.Writer) error {
	replies := &lineWriter{out: out}
	sound, sieve := io.Pipe()
	go func() { _ = sieve.CloseWithError(sift(bufio.NewReader(in), sieve, replies)) }() // it never fails
	err := server.Run(ctx, &sdk.IOTransport{Reader: sound, Writer: replies, MaxLineLength: -1})
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// sift passes messages on and answers all other lines itself, since the SDK would hang up on them.
func sift(in *bufio.Reader, sound, replies io.Writer) error {
	refuse := func(code int, why string) error {
		_, err := fmt.Fprintf(replies, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, why)
		return err
	}
	for {
		line, tooLong, err := readLine(in)
		switch line = bytes.TrimSpace(line); {
		case err != nil:
		case tooLong:
			err = refuse(jsonrpc.CodeInvalidRequest, "the message is over 16 MiB; send less at once")
		case len(line) == 0:
		case !json.Valid(line):
			err = refuse(jsonrpc.CodeParseError, "the line is not JSON; send one JSON-RPC message a line")
		case !isMessage(line):
			err = refuse(jsonrpc.CodeInvalidRequest, "the line is no JSON-RPC 2.0 message; send one a line, and no batch")
		default:
			_, err = sound.Write(append(line, '\n'))
		}
		if err != nil {
			return err
		}
	}
}

func isMessage(line []byte) bool {
	_, err := jsonrpc.DecodeMessage(line)
	return err == nil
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

// lineWriter keeps the lines of two writers apart.
type lineWriter struct {
	mutex sync.Mutex
	out   io.Writer
}

func (w *lineWriter) Write(line []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.out.Write(line)
}

func (*lineWriter) Close() error { return nil }
