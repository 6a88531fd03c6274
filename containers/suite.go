package containers

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"rdmacheck/containers/apt"
	"rdmacheck/harness/cache"
)

// essentialPackages are enough to run dpkg and apt.
var essentialPackages = []string{"?essential", "apt", "mawk", ifPackaged("usr-is-merged")}

// stackPackages are what debian:SUITE tests. Debian 13 has no uDAPL.
var stackPackages = []string{
	"ibverbs-providers", "ibverbs-utils", "librdmacm1", "netbase",
	ifPackaged("libdapl2"), "openmpi-bin", "mpich",
}

func ifPackaged(name string) string { return "?exact-name(" + name + ")" }

// suite is a Debian suite as its mirror served it today.
type suite struct {
	archive apt.Archive
	// content identifies the exact packages of its image.
	content string
	entry   *cache.Entry
}

// openSuite asks the mirror once a day, so that a warm run needs no network
// and an image is never more than a day behind the archive.
func (e *Engine) openSuite(ctx context.Context, name string) (*suite, error) {
	today := time.Now().UTC().Format(time.DateOnly)
	everything := slices.Concat(essentialPackages, stackPackages)
	entry, err := cache.Get(ctx, cache.Recipe{
		Kind:   "debian-index",
		Inputs: append([]string{name, today, apt.Architecture, os.Getenv(apt.MirrorVariable)}, everything...),
		Keep:   6,
		Build: func(ctx context.Context, dir string) error {
			e.progress("reading the package index of Debian " + name)
			return indexSuite(ctx, dir, name, everything)
		},
	})
	if err != nil {
		return nil, err
	}
	mirror, mirrorErr := os.ReadFile(entry.Path("mirror"))
	content, contentErr := os.ReadFile(entry.Path("content"))
	if err := errors.Join(mirrorErr, contentErr); err != nil {
		entry.Discard()
		return nil, err
	}
	archive := apt.Archive{Mirror: string(mirror), Suite: name, Lists: entry.Path("lists")}
	return &suite{archive: archive, content: string(content), entry: entry}, nil
}

func indexSuite(ctx context.Context, dir, name string, packages []string) error {
	mirror, err := apt.Mirror(ctx)
	if err != nil {
		return err
	}
	archive, work := apt.Archive{Mirror: mirror, Suite: name, Lists: dir + "/lists"}, dir+"/work"
	if err := archive.Update(ctx, work); err != nil {
		return err
	}
	files, err := archive.Resolve(ctx, work, apt.Request{Packages: packages})
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(dir+"/mirror", []byte(mirror), 0o600),
		os.WriteFile(dir+"/content", []byte(strings.Join(files, "\n")), 0o600),
		os.RemoveAll(work))
}
