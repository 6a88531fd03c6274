package containers

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/moby/moby/client"

	"rdmacheck/harness/cache"
)

const exportedRoot = "root"

// export returns a cache entry that holds the image's files in exportedRoot.
func (e *Engine) export(ctx context.Context, image Image) (*cache.Entry, error) {
	return cache.Get(ctx, cache.Recipe{
		Kind:   "image",
		Inputs: []string{image.ID},
		Keep:   6,
		Build: func(ctx context.Context, dir string) error {
			e.progress("copying the files of " + image.Name)
			return e.exportTo(ctx, image, path.Join(dir, exportedRoot))
		},
	})
}

// exportTo reads a container that has run nothing but the agent. An image has
// no export of its own, and only a running container has a lifeline.
func (e *Engine) exportTo(ctx context.Context, image Image, dir string) (err error) {
	source, err := e.startNode(ctx, image)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	files, err := e.client.ContainerExport(ctx, source.container.GetContainerID(), client.ContainerExportOptions{})
	if err != nil {
		return err
	}
	defer files.Close()
	if err := extract(bufio.NewReaderSize(files, 1<<20), dir); err != nil {
		return fmt.Errorf("copying the files of %s: %w", image.Name, err)
	}
	return nil
}

// extract unpacks a root file system as any user can: the files become this
// user's, without set-id bits and device nodes. Nothing is written outside dir.
func extract(stream io.Reader, dir string) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	archive := tar.NewReader(stream)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if name := path.Clean("/" + header.Name); name == "/" || strings.HasPrefix(name+"/", ownDir+"/") {
			continue
		}
		if err := extractOne(root, header, archive); err != nil {
			return err
		}
	}
}

func extractOne(root *os.Root, header *tar.Header, content io.Reader) error {
	name, permissions := path.Clean(header.Name), fs.FileMode(header.Mode).Perm()
	switch header.Typeflag {
	case tar.TypeDir:
		return root.MkdirAll(name, permissions|0o700)
	case tar.TypeSymlink:
		return root.Symlink(header.Linkname, name)
	case tar.TypeLink:
		return root.Link(header.Linkname, name)
	case tar.TypeReg:
		file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions|0o600)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		return errors.Join(err, file.Close())
	default:
		return nil
	}
}
