package sandbox

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const challengeBytes = 32

// Proof is what was seen of one job's wall, from both sides, before the job started.
type Proof struct {
	// Challenge is fresh for each job, and is the content of its canary.
	Challenge string `json:"challenge"`
	// RequestDigest binds the challenge to the subject and the grants, as the helper received them.
	RequestDigest string `json:"request_digest"`
	Subject       string `json:"subject"`
	// Read and Egress are the grants, and Held names the secrets that it had stand-ins for.
	Read   []string `json:"read"`
	Egress []string `json:"egress"`
	Held   []string `json:"held,omitempty"`

	Probes []Probe `json:"probes"`
	// Mechanisms names what the wall was made of.
	Mechanisms []string `json:"mechanisms"`
	// SignalsConfined is false with neither a PID namespace nor Landlock ABI 6: the job could signal its user's other processes.
	SignalsConfined bool `json:"signals_confined"`
	// ReadOnlyMounts is false with no mount namespace: the job could change
	// .git/hooks, .git/config, .jos and jos.toml, and the modes and times of its user's other files.
	ReadOnlyMounts bool    `json:"read_only_mounts"`
	Visits         []Visit `json:"visits,omitempty"`
}

// Probe is one act that was tried outside the wall and inside it.
type Probe struct {
	Name string `json:"name"`
	// Control is true if the act succeeded outside.
	Control bool `json:"control"`
	// Denied is true if it failed inside, with this Error.
	Denied bool   `json:"denied"`
	Error  string `json:"error,omitempty"`
}

// The probes that every proof has; the last is only a worker's.
const (
	probeRead    = "read_canary"
	probeWrite   = "write_canary"
	probeConnect = "connect_loopback"
	probeChild   = "start_child"
)

func (p Proof) digest() string {
	var request strings.Builder
	for _, part := range [][]string{{"jos sandbox 1", p.Challenge, p.Subject}, p.Read, p.Egress, p.Held} {
		for _, text := range part {
			fmt.Fprintf(&request, "%d:%s,", len(text), text)
		}
		request.WriteByte('\n')
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(request.String())))
}

// Check says what is wrong with a proof for a subject, if anything is.
func (p Proof) Check(subject string, worker bool) error {
	challenge, err := hex.DecodeString(p.Challenge)
	switch {
	case err != nil || len(challenge) != challengeBytes:
		return errors.New("its challenge is not 32 bytes")
	case p.Subject != subject || p.RequestDigest != p.digest():
		return errors.New("it was made for another request")
	case worker && len(p.Read)+len(p.Egress)+len(p.Held) > 0:
		return errors.New("a worker has no grants")
	}
	needed := []string{probeRead, probeWrite, probeConnect}
	if worker {
		needed = append(needed, probeChild)
	}
	for _, name := range needed {
		if !slices.ContainsFunc(p.Probes, func(probe Probe) bool { return probe.Name == name }) {
			return fmt.Errorf("it lacks the probe %s", name)
		}
	}
	for _, probe := range p.Probes {
		if !probe.Denied || probe.Error == "" {
			return fmt.Errorf("the probe %s got through", probe.Name)
		}
		if !probe.Control {
			return fmt.Errorf("the probe %s fails outside too, and so shows nothing", probe.Name)
		}
	}
	return nil
}
