package remote

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"github.com/klauspost/compress/gzip"
)

//go:embed bootstrap.sh
var bootstrapSource string

// bootstrap is bootstrap.sh on one line.
var bootstrap = sync.OnceValue(func() string {
	var statements []string
	for line := range strings.Lines(bootstrapSource) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			statements = append(statements, line)
		}
	}
	return strings.Join(statements, " ")
})

// Binary is the rdmacheck that every node must run.
type Binary struct {
	path string
	// identity is what bootstrap.sh compares. The owner is part of it so that
	// another user's file at the same path on a node is never run.
	identity string
	packed   func() ([]byte, error)
}

// OpenBinary describes the file at path. It is compressed once, and only if a node needs it.
func OpenBinary(path string) (*Binary, error) {
	if strings.Contains(path, "\n") {
		return nil, fmt.Errorf("cannot start rdmacheck on other nodes from %q, which holds a line break", path)
	}
	// The file stays open, so that a rebuild during the run does not change what is sent.
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Binary{
		path:     path,
		identity: fmt.Sprintf("%d:%d:%d", info.Sys().(*syscall.Stat_t).Uid, info.Size(), info.ModTime().Unix()),
		packed:   sync.OnceValues(func() ([]byte, error) { return pack(file) }),
	}, nil
}

func pack(file *os.File) ([]byte, error) {
	defer file.Close()
	var packed bytes.Buffer
	compressor, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // The level is valid.
	if _, err := io.Copy(compressor, file); err != nil {
		return nil, err
	}
	err := compressor.Close()
	return packed.Bytes(), err
}

// ship answers bootstrap.sh's request on a node whose `uname -m` is processor.
func (b *Binary) ship(node io.Writer, processor string) error {
	own := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
	if processor != own {
		return fmt.Errorf("the node is %.20q and this rdmacheck is built for %s; start the run from a computer of the node's kind", processor, own)
	}
	packed, err := b.packed()
	if err != nil {
		return err
	}
	// If the node hangs up, its own message says why better than EPIPE would.
	_, _ = fmt.Fprintln(node, len(packed))
	_, _ = node.Write(packed)
	return nil
}
