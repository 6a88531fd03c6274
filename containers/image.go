package containers

import (
	"archive/tar"
	"context"
	"fmt"
	"io"
	"runtime"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/pkg/authconfig"
	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"
)

// Image is an image that the engine holds and this computer can run.
type Image struct {
	// Name is the full reference; ID is the digest of what it named when opened.
	Name, ID string
	// Env is what the image's ENV instructions set.
	Env []string
	// Provenance identifies what its packages' versions do not.
	Provenance map[string]string
}

// image returns the named image, and pulls it only if the engine lacks it.
func (e *Engine) image(ctx context.Context, name string) (Image, error) {
	image, err := e.inspect(ctx, name)
	if !errdefs.IsNotFound(err) {
		return image, err
	}
	e.progress("pulling " + name)
	if err := e.pull(ctx, name); err != nil {
		return Image{}, fmt.Errorf("the engine has no image %s and could not pull it: %w", name, err)
	}
	return e.inspect(ctx, name)
}

func (e *Engine) inspect(ctx context.Context, name string) (Image, error) {
	found, err := e.client.ImageInspect(ctx, name)
	if err != nil {
		return Image{}, err
	}
	if found.Os != runtime.GOOS || found.Architecture != runtime.GOARCH {
		return Image{}, badInput{fmt.Errorf("image %s is for %s/%s, and this rdmacheck is for %s/%s; test it on a computer of its own architecture",
			name, found.Os, found.Architecture, runtime.GOOS, runtime.GOARCH)}
	}
	image := Image{Name: name, ID: found.ID}
	if found.Config != nil {
		image.Env = found.Config.Env
	}
	return image, nil
}

// pull tries once. testcontainers-go's own pull retries an unreachable registry
// for a quarter of an hour, and overlooks errors that arrive in mid-stream.
func (e *Engine) pull(ctx context.Context, name string) error {
	var options client.ImagePullOptions
	if _, login, err := testcontainers.DockerImageAuth(ctx, name); err == nil {
		if options.RegistryAuth, err = authconfig.Encode(login); err != nil {
			return err
		}
	}
	progress, err := e.client.ImagePull(ctx, name, options)
	if err != nil {
		return err
	}
	defer progress.Close()
	for message, err := range progress.JSONMessages(ctx) {
		if err != nil {
			return err
		}
		if message.Error != nil {
			return message.Error
		}
	}
	return nil
}

func (e *Engine) importImage(ctx context.Context, name string, files func(*tar.Writer) error) (Image, error) {
	root := tarStream(files)
	defer root.Close()
	progress, err := e.client.ImageImport(ctx, client.ImageImportSource{Source: root, SourceName: "-"}, name, client.ImageImportOptions{})
	if err != nil {
		return Image{}, err
	}
	defer progress.Close()
	said, _ := io.ReadAll(progress)
	image, err := e.inspect(ctx, name)
	if err != nil {
		return Image{}, fmt.Errorf("importing %s: %w: %s", name, err, said)
	}
	return image, nil
}
