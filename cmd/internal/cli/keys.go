package cli

import (
	"github.com/jos-workstation/jos/cmd/internal/report"
	"github.com/jos-workstation/jos/seat"
)

type keysCommand struct{}

func (*keysCommand) run(in *invocation) error {
	signers, err := in.seat.Keys.List()
	if err != nil {
		return err
	}
	if in.WantsJSON {
		return in.JSON(signers)
	}
	var rows [][]string
	for _, signer := range signers {
		rows = append(rows, []string{signer.Key, signer.Status, report.Text(signer.Name)})
	}
	in.Table(rows)
	return nil
}

type showKeyCommand struct{}

func (*showKeyCommand) run(in *invocation) error {
	signers, err := in.seat.Keys.List()
	if err != nil {
		return err
	}
	if in.WantsJSON {
		return in.JSON(signers[0])
	}
	in.Line(signers[0].Key)
	return nil
}

type trustKeyCommand struct {
	Key  string `arg:"" help:"A public key as 'jos keys show' prints it, or a file that holds one."`
	Name string `help:"What to call its owner."`
}

func (c *trustKeyCommand) run(in *invocation) error {
	return in.ruled(in.seat.Keys.Trust(c.Key, c.Name))
}

type revokeKeyCommand struct {
	Key string `arg:"" help:"A public key, or the name that it was trusted under."`
}

func (c *revokeKeyCommand) run(in *invocation) error { return in.ruled(in.seat.Keys.Revoke(c.Key)) }

func (in *invocation) ruled(signer seat.Signer, err error) error {
	if err != nil {
		return err
	}
	if in.WantsJSON {
		return in.JSON(signer)
	}
	in.Good("%s is now %s", signer.Key, map[bool]string{true: "revoked", false: "trusted"}[signer.Status == "revoked"])
	return nil
}
