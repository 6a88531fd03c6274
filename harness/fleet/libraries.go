package fleet

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/role"
	"rdmacheck/harness/stack"
)

// libraryAnswer is what a node says of one lib_path.
type libraryAnswer struct {
	Library  datconf.Library
	HasUDAPL bool
	Versions map[string]string `json:",omitempty"`
}

var libraryRole = role.Define("fleet-library", func(args []string) error {
	software, err := decodeStack(args[0])
	if err != nil {
		return err
	}
	var name string
	if err := json.NewDecoder(os.Stdin).Decode(&name); err != nil {
		return err
	}
	libraries := datconf.NewLibraries(software)
	answer := libraryAnswer{Library: libraries.Find(name), HasUDAPL: libraries.HasUDAPL()}
	if name == "" {
		answer.Versions = software.Versions()
	}
	return json.NewEncoder(os.Stdout).Encode(answer)
})

// Software is the stack of a node, whose files this process cannot read.
type Software struct {
	Libraries *datconf.Libraries
	Versions  map[string]string
	err       error
}

// Err returns the first failure to look at a library. Such a library has been
// taken for usable, so that nothing is blamed on it or changed because of it.
func (s *Software) Err() error { return s.err }

// Software asks the node about its stack, and goes on asking as libraries are looked up.
func (n *Single) Software(ctx context.Context) (*Software, error) {
	first, err := n.member.askAboutLibrary(ctx, "")
	if err != nil {
		return nil, err
	}
	software := &Software{Versions: first.Versions}
	software.Libraries = datconf.LibrariesElsewhere(first.HasUDAPL, func(name string) datconf.Library {
		answer, err := n.member.askAboutLibrary(ctx, n.paths.Replace(name))
		software.err = cmp.Or(software.err, err)
		return answer.Library
	})
	return software, nil
}

func (m *member) askAboutLibrary(ctx context.Context, name string) (libraryAnswer, error) {
	question, _ := json.Marshal(name) // Any string can be encoded.
	var printed bytes.Buffer
	command := machine.Command{Args: libraryRole.Args(m.Executable(), encodeStack(m.software)), Stdin: bytes.NewReader(question), Stdout: &printed}
	if err := runOn(ctx, m, command); err != nil {
		return libraryAnswer{}, fmt.Errorf("looking at the libraries of %s: %w", m.name, err)
	}
	var answer libraryAnswer
	err := json.Unmarshal(printed.Bytes(), &answer)
	return answer, err
}

func encodeStack(software stack.Stack) string {
	encoded, _ := json.Marshal(software) // It holds only strings.
	return string(encoded)
}

func decodeStack(encoded string) (software stack.Stack, err error) {
	if json.Unmarshal([]byte(encoded), &software) != nil {
		return software, errors.New("expected a stack in JSON")
	}
	return software, nil
}
