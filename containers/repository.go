package containers

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/types/image"
	"github.com/moby/moby/client"
)

// repository is a family of images that rdmacheck builds. Their tags are
// digests of their content, and no registry can serve them.
type repository struct {
	path string
	keep int
}

var (
	suiteImages = repository{path: "localhost/rdmacheck/debian", keep: 6}
	debImages   = repository{path: "localhost/rdmacheck/debian-with-debs", keep: 8}
	// Children come before their parents, which they hold in place.
	repositories = []repository{debImages, suiteImages}
)

func (r repository) name(suite string, content ...string) string {
	return r.path + ":" + suite + "-" + digestOf(content...)
}

// imageNames lists a repository, newest first. It passes over the other names
// that a user may have given to the same images.
func (e *Engine) imageNames(ctx context.Context, r repository) ([]string, error) {
	found, err := e.client.ImageList(ctx, client.ImageListOptions{Filters: client.Filters{}.Add("reference", r.path)})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(found.Items, func(a, b image.Summary) int { return cmp.Compare(b.Created, a.Created) })
	var names []string
	for _, summary := range found.Items {
		for _, name := range summary.RepoTags {
			if strings.HasPrefix(name, r.path+":") {
				names = append(names, name)
			}
		}
	}
	return names, nil
}

// evictImages bounds the space that built images take. An image in use stays.
func (e *Engine) evictImages(ctx context.Context) {
	for _, r := range repositories {
		names, _ := e.imageNames(ctx, r)
		for _, name := range names[min(r.keep, len(names)):] {
			_ = e.removeImage(ctx, name)
		}
	}
}

// RemoveBuiltImages removes the images that rdmacheck built and no container
// uses, and returns how many there were.
func (e *Engine) RemoveBuiltImages(ctx context.Context) (removed int, err error) {
	for _, r := range repositories {
		names, err := e.imageNames(ctx, r)
		if err != nil {
			return removed, err
		}
		for _, name := range names {
			switch err := e.removeImage(ctx, name); {
			case err == nil:
				removed++
			case !errdefs.IsConflict(err):
				return removed, err
			}
		}
	}
	return removed, nil
}

func (e *Engine) removeImage(ctx context.Context, name string) error {
	_, err := e.client.ImageRemove(ctx, name, client.ImageRemoveOptions{PruneChildren: true})
	return err
}

func digestOf(parts ...string) string {
	return fmt.Sprintf("%.10x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}
