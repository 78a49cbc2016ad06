// Package egress is a confined job's only way out: a proxy that reaches the
// granted hosts, and that puts held secrets in the place of their stand-ins.
package egress

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Visit is one host that a job asked its proxy for.
type Visit struct {
	// Host has its port.
	Host    string `json:"host"`
	Allowed bool   `json:"allowed"`
	// Held names the secret that went there, if one did.
	Held  string `json:"held,omitempty"`
	Count int    `json:"count"`
}

// Proxy serves one job.
type Proxy struct {
	hosts     []string
	held      []holding
	server    *http.Server
	transport *http.Transport
	ctx       context.Context
	stop      context.CancelFunc

	mutex  sync.Mutex
	visits []Visit
}

// New makes a proxy for hosts: each a name, *.name, or either with a port.
func New(hosts []string, held []Held) *Proxy {
	p := &Proxy{hosts: hosts}
	for _, each := range held {
		p.held = append(p.held, hold(each))
	}
	p.ctx, p.stop = context.WithCancel(context.Background())
	// Bodies pass as they are, so that a held value can be found in them.
	p.transport = &http.Transport{DialContext: dial, DisableCompression: true, ForceAttemptHTTP2: true, TLSHandshakeTimeout: 30 * time.Second}
	p.server = &http.Server{
		Handler: p, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0),
		BaseContext: func(net.Listener) context.Context { return p.ctx },
	}
	return p
}

// Variables lead a job to the proxy at an address, and hold its stand-ins.
func (p *Proxy) Variables(address string) (pairs []string) {
	if len(p.hosts) > 0 {
		for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
			pairs = append(pairs, name+"=http://"+address)
		}
		pairs = append(pairs, "NO_PROXY=", "no_proxy=")
	}
	for _, h := range p.held {
		pairs = append(pairs, h.Name+"="+h.standIn, h.URLVariable+"=http://"+address+h.prefix())
	}
	return pairs
}

// Serve answers on a listener until Close.
func (p *Proxy) Serve(listener net.Listener) {
	go func() { _ = p.server.Serve(listener) }() // it ends with Close, or the job finds no proxy
}

// Close ends every connection, and returns what was asked for.
func (p *Proxy) Close() []Visit {
	p.stop()
	_ = p.server.Close() // nothing of a connection is worth keeping now
	p.transport.CloseIdleConnections()
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.visits)
}

// note counts a visit. So that a job cannot fill a receipt, those past a number count under one name.
func (p *Proxy) note(visit Visit) {
	const most, longest = 200, 260
	p.mutex.Lock()
	defer p.mutex.Unlock()
	same := func(v Visit) bool { return v.Host == visit.Host && v.Allowed == visit.Allowed && v.Held == visit.Held }
	if visit.Host = strings.ToValidUTF8(visit.Host[:min(len(visit.Host), longest)], "?"); len(p.visits) >= most && !slices.ContainsFunc(p.visits, same) {
		visit.Host = "(others)"
	}
	at := slices.IndexFunc(p.visits, same)
	if at < 0 {
		at, p.visits = len(p.visits), append(p.visits, visit)
	}
	p.visits[at].Count++
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// A client may also ask for the proxy's own address through the proxy.
	if local, _ := r.Context().Value(http.LocalAddrContextKey).(net.Addr); r.Method != http.MethodConnect && (r.URL.Host == "" || r.URL.Host == local.String()) {
		p.serveHeld(w, r)
		return
	}
	host, port := strings.TrimSuffix(strings.ToLower(r.URL.Hostname()), "."), cmp.Or(r.URL.Port(), map[string]string{"http": "80"}[r.URL.Scheme], "443")
	address, allowed := net.JoinHostPort(host, port), p.grants(host, port)
	switch p.note(Visit{Host: address, Allowed: allowed}); {
	case !allowed:
		http.Error(w, "jos: this step is not granted net:egress:"+host, http.StatusForbidden)
	case r.Method == http.MethodConnect:
		p.tunnel(w, address)
	default:
		p.forward(w, r, func(*httputil.ProxyRequest) {}, nil)
	}
}

// IsPattern reports whether text is a name, an address, *.name or *, with a port or without.
func IsPattern(text string) bool {
	if name, port, err := net.SplitHostPort(text); err == nil {
		if _, err := strconv.ParseUint(port, 10, 16); err != nil {
			return false
		}
		text = name
	}
	_, notAddress := netip.ParseAddr(text)
	name := strings.TrimPrefix(text, "*.")
	return notAddress == nil || text == "*" || name != "" && !strings.ContainsAny(name, "/* @:")
}

func (p *Proxy) grants(host, port string) bool {
	return slices.ContainsFunc(p.hosts, func(granted string) bool {
		name, only, err := net.SplitHostPort(strings.ToLower(granted))
		if err != nil {
			name, only = strings.ToLower(granted), port
		}
		suffix, wild := strings.CutPrefix(name, "*")
		return only == port && (name == host || wild && (suffix == "" || suffix[0] == '.') && strings.HasSuffix(host, suffix))
	})
}

func (p *Proxy) forward(w http.ResponseWriter, r *http.Request, rewrite func(*httputil.ProxyRequest), modify func(*http.Response) error) {
	(&httputil.ReverseProxy{
		Rewrite: rewrite, ModifyResponse: modify, Transport: p.transport, FlushInterval: -1, ErrorLog: p.server.ErrorLog,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { p.unreachable(w, err) },
	}).ServeHTTP(w, r)
}

func (p *Proxy) unreachable(w http.ResponseWriter, err error) {
	text := err.Error()
	for _, h := range p.held {
		text = h.conceal(text)
	}
	http.Error(w, "jos: "+text, http.StatusBadGateway)
}

func (p *Proxy) tunnel(w http.ResponseWriter, address string) {
	far, err := dial(p.ctx, "tcp", address)
	if err != nil {
		p.unreachable(w, err)
		return
	}
	// Either end failing is how a tunnel ends, so no error in it is of account.
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		_ = far.Close()
		return
	}
	end := func() { _, _ = far.Close(), near.Close() }
	defer end()
	defer context.AfterFunc(p.ctx, end)()
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(far, buffered)
		_ = far.(*net.TCPConn).CloseWrite()
	}()
	_, _ = io.Copy(near, far)
}

// dial keeps a granted name from leading to this machine or to its link, where cloud credentials are served.
func dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: 30 * time.Second}
	host, _, _ := net.SplitHostPort(address) // dialling has the same error
	if _, notLiteral := netip.ParseAddr(host); notLiteral != nil && host != "localhost" {
		dialer.Control = func(_, resolved string, _ syscall.RawConn) error {
			if to, err := netip.ParseAddrPort(resolved); err != nil || !to.Addr().Unmap().IsGlobalUnicast() {
				return errors.New("that name leads to a local address, which must be granted as such")
			}
			return nil
		}
	}
	return dialer.DialContext(ctx, network, address)
}
