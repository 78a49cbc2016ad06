package tools

import (
	"context"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// heartbeat is well within the time after which clients give a silent call up.
const heartbeat = 5 * time.Second

// progress tells a client that asks for it what a call is at: whenever that
// changes, and at each heartbeat. After quiet has returned, nothing is sent.
func progress(ctx context.Context, request *sdk.CallToolRequest) (report func(string), quiet func()) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return func(string) {}, func() {}
	}
	news, ended := make(chan string), make(chan struct{})
	var sender sync.WaitGroup
	sender.Go(func() {
		notice := sdk.ProgressNotificationParams{ProgressToken: token, Message: "working"}
		beats := time.NewTicker(heartbeat)
		defer beats.Stop()
		for {
			select {
			case <-ended:
				return
			case message := <-news:
				if message == notice.Message {
					continue
				}
				notice.Message = message
			case <-beats.C:
			}
			notice.Progress++
			_ = request.Session.NotifyProgress(ctx, new(notice)) // a client that has gone cancels the call
		}
	})
	return func(message string) { news <- message }, func() {
		close(ended)
		sender.Wait()
	}
}
