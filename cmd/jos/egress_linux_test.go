package main

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

// upstream is a TLS server on loopback that repeats the credential that it was given, and that the cell trusts.
func (c *cell) upstream() (server *httptest.Server, heard *atomic.Value) {
	heard = &atomic.Value{}
	server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		heard.Store(r.URL.Path + " " + r.Header.Get("Authorization"))
		_, _ = fmt.Fprintln(w, "you said", r.Header.Get("Authorization")) // the step reports a reply that is cut
	}))
	c.Cleanup(server.Close)
	c.write("work/ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	return server, heard
}

func (c *cell) trusting(code int, args ...string) string {
	c.Helper()
	p := c.as("jos", append([]string{"run", "--env", "SSL_CERT_FILE"}, args...)...)
	p.cmd.Env = append(p.cmd.Env, "SSL_CERT_FILE="+c.path("work/ca.pem"))
	return p.start().exits(code)
}

func TestEgressTakesBothTheStepsAndTheUsersWord(t *testing.T) {
	onEachMachine(t, func(c *cell) {
		granted, _ := c.upstream()
		other, heardByOther := c.upstream()
		plain := httptest.NewServer(http.NotFoundHandler())
		defer plain.Close()
		host, otherHost, plainHost := granted.Listener.Addr().String(), other.Listener.Addr().String(), plain.Listener.Addr().String()
		get := func(code int, url string, flags ...string) string {
			return c.trusting(code, append(flags, "--", c.act, "get", url)...)
		}
		get(1, granted.URL, "--sandbox", "--egress", host)
		c.grant(fmt.Sprintf("egress = [%q, %q, %q]", host, otherHost, plainHost))
		get(1, granted.URL, "--sandbox")
		if !c.namespaces {
			c.wantMatch(get(5, granted.URL, "--sandbox", "--egress", host), "need a network namespace")
			return
		}
		c.wantMatch(get(0, granted.URL, "--sandbox", "--egress", host, "--json"), `"visits":\[{"host":"`+host+`","allowed":true,"count":1}`)
		c.wantMatch(get(1, plain.URL, "--sandbox", "--egress", plainHost), "404 page not found")
		c.wantMatch(get(1, other.URL, "--sandbox", "--egress", host), "kept it from "+otherHost)
		c.wantMatch(c.run(0, "guard", "log"), "deny .*egress")
		for _, act := range []string{"tcp", "udp"} { // round the proxy
			c.wantMatch(c.trusting(1, "--sandbox", "--egress", host, "--", c.act, act, host), "failed:")
		}
		if heardByOther.Load() != nil {
			c.Error("a host that was not granted was reached")
		}
		get(0, other.URL)
	})
}

func TestAStepUsesAHeldSecretAndNeverSeesIt(t *testing.T) {
	const value = "the-real-value"
	onEachMachine(t, func(c *cell) {
		server, heard := c.upstream()
		set := c.as("jos", "secrets", "set", "TOKEN", "--stdin")
		set.cmd.Stdin = strings.NewReader(value)
		set.start().exits(0)
		// What the step sees goes to a file, since jos would mask the value in its output anyway.
		step := []string{"--secret", "TOKEN", "--", "sh", "-c", `env > seen; [ -z "$TOKEN_URL" ] || ` + c.act + ` get '$TOKEN_URL/models' >> seen`}
		c.trusting(0, step...)
		c.wantMatch(c.read("work/seen"), value)

		c.grant(fmt.Sprintf("read = [%q]\n[sandbox.held.TOKEN]\nupstream = %q", c.act, server.URL+"/v1"))
		c.wantMatch(c.trusting(5, step...), "only a sandboxed step")
		if step = append([]string{"--sandbox"}, step...); !c.namespaces {
			c.trusting(5, step...)
			return
		}
		c.trusting(0, step...)
		c.wantMatch(c.read("work/seen"), "(?s)TOKEN=jos-held-.*you said Bearer jos-held-")
		if c.wantNoMatch(c.read("work/seen"), value); heard.Load() != "/v1/models Bearer "+value {
			c.Errorf("the upstream heard %q", heard.Load())
		}
	})
}
