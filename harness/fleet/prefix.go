package fleet

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/role"
	"rdmacheck/harness/verdict"
)

// maxShippedBytes bounds a prefix that is sent to nodes, since it is held in memory.
const maxShippedBytes = 2 << 30

// prefix is a build on this computer, which nodes may or may not see.
type prefix struct {
	dir     string
	listing func() (listing, error)
	packed  func() ([]byte, error)
}

func newPrefix(dir string) *prefix {
	p := &prefix{dir: dir}
	p.listing = sync.OnceValues(func() (listing, error) { return list(dir) })
	p.packed = sync.OnceValues(p.pack)
	return p
}

// place returns where a node has the build, after sending it if need be.
func (p *prefix) place(ctx context.Context, node machine.Node) (string, error) {
	own, err := p.listing()
	if err != nil {
		return "", err
	}
	var theirs strings.Builder
	if err := runOn(ctx, node, machine.Command{Args: listRole.Args(node.Executable(), p.dir), Stdout: &theirs}); err != nil {
		return "", err
	}
	switch theirs.String() {
	case own.digest:
		return p.dir, nil
	case "":
		return p.ship(ctx, node)
	default:
		// A copy elsewhere would still load libraries from there, through its run paths.
		return "", fmt.Errorf("the node has its own %s, whose files differ from those here; make them equal, as rsync -a --delete does, or remove it", p.dir)
	}
}

func (p *prefix) ship(ctx context.Context, node machine.Node) (string, error) {
	packed, err := p.packed()
	if err != nil {
		return "", err
	}
	marker, err := node.WriteScratch(ctx, "shipped", nil, 0o600)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(filepath.Dir(marker), "prefix")
	unpack := machine.Command{Args: unpackRole.Args(node.Executable(), p.dir, dir), Stdin: bytes.NewReader(packed)}
	if err := runOn(ctx, node, unpack); err != nil {
		return "", fmt.Errorf("sending %s: %w", p.dir, err)
	}
	return dir, nil
}

func (p *prefix) pack() ([]byte, error) {
	if own, _ := p.listing(); own.bytes > maxShippedBytes {
		return nil, fmt.Errorf("the node does not see %s, which is too large to send (over %d GiB); put it on a shared file system", p.dir, maxShippedBytes>>30)
	}
	packed, err := exec.Command("tar", "--create", "--gzip", "--file=-", "--directory="+p.dir, ".").Output()
	if failed, exited := errors.AsType[*exec.ExitError](err); exited {
		return nil, fmt.Errorf("packing %s: %s", p.dir, bytes.TrimSpace(failed.Stderr))
	}
	return packed, err
}

// variablesAt tells an Open MPI in a copy of the build where its components now are.
func (p *prefix) variablesAt(copied string) []string {
	if _, err := os.Stat(filepath.Join(p.dir, "bin", "ompi_info")); err != nil || copied == p.dir {
		return nil
	}
	return []string{"OPAL_PREFIX=" + copied}
}

// restore puts the user's path in place of that of a node's copy, so that nodes
// can be compared. Transcripts keep what really ran.
func (p *prefix) restore(result *verdict.Result, copied string) {
	if p == nil || copied == p.dir {
		return
	}
	paths := strings.NewReplacer(copied, p.dir)
	for _, text := range []*string{&result.Name, &result.File, &result.Message, &result.Remedy} {
		*text = paths.Replace(*text)
	}
	for name, value := range result.Observed {
		if text, isText := value.(string); isText {
			result.Observed[name] = paths.Replace(text)
		}
	}
}

// listing sums up the names, owners, sizes and times of a folder's files.
type listing struct {
	digest string // "" if there are none
	bytes  int64
}

var listRole = role.Define("fleet-list", func(args []string) error {
	found, err := list(args[0])
	fmt.Print(found.digest)
	return err
})

func list(dir string) (listing, error) {
	var found listing
	digest := sha256.New()
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if path == "." && errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		fmt.Fprintf(digest, "%q %d %d %d\n", path, info.Sys().(*syscall.Stat_t).Uid, info.Size(), info.ModTime().Unix())
		found = listing{digest: fmt.Sprintf("%x", digest.Sum(nil)), bytes: found.bytes + info.Size()}
		return nil
	})
	if err != nil {
		return listing{}, fmt.Errorf("listing %s: %w", dir, err)
	}
	return found, nil
}
