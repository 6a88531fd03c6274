package containers

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/containerd/errdefs"

	"rdmacheck/containers/apt"
	"rdmacheck/harness/cache"
)

// DebianSuite is an image of a suite's RDMA packages.
type DebianSuite struct {
	Name string
	// Debs are package files, or folders of them, to install over the suite's.
	Debs []string
}

func (d DebianSuite) check(ctx context.Context) (func(*Engine) (Image, error), error) {
	const longest = 40
	if d.Name == "" || len(d.Name) > longest || strings.Trim(d.Name, "abcdefghijklmnopqrstuvwxyz") != "" {
		return nil, fmt.Errorf("%q is not the name of a Debian suite, such as bookworm, trixie or sid", d.Name)
	}
	debs, err := apt.OpenDebs(ctx, d.Debs)
	if err != nil {
		return nil, fmt.Errorf("--deb: %w", err)
	}
	return func(e *Engine) (Image, error) { return e.debian(ctx, d.Name, debs) }, nil
}

// debian builds the image unless the engine has one with that very content.
func (e *Engine) debian(ctx context.Context, suiteName string, debs []apt.Deb) (Image, error) {
	suite, err := e.openSuite(ctx, suiteName)
	if errors.Is(err, apt.ErrNoSuchSuite) {
		return Image{}, badInput{err}
	}
	if err != nil {
		return Image{}, err
	}
	defer suite.entry.Release()

	baseName := suiteImages.name(suiteName, suite.content, bootstrapScript, installScript)
	base, err := e.buildOnce(ctx, suite, baseName, func() error { return e.buildSuite(ctx, suite, baseName) })
	if err != nil || len(debs) == 0 {
		return base, err
	}
	content, provenance := []string{baseName}, map[string]string{}
	for _, deb := range debs {
		content = append(content, deb.Digest)
		provenance[deb.Package+".deb"] = "sha256:" + deb.Digest[:12]
	}
	name := debImages.name(suiteName, content...)
	image, err := e.buildOnce(ctx, suite, name, func() error { return e.buildWithDebs(ctx, suite, base, debs, name) })
	image.Provenance = provenance
	return image, err
}

// buildOnce lets one process build while the others wait for its image.
func (e *Engine) buildOnce(ctx context.Context, suite *suite, name string, build func() error) (Image, error) {
	if image, err := e.inspect(ctx, name); !errdefs.IsNotFound(err) {
		return image, err
	}
	unlock, err := lockDir(ctx, suite.entry.Dir)
	if err != nil {
		return Image{}, err
	}
	defer unlock()
	if image, err := e.inspect(ctx, name); !errdefs.IsNotFound(err) {
		return image, err
	}
	if err := build(); err != nil {
		return Image{}, err
	}
	e.evictImages(ctx)
	return e.inspect(ctx, name)
}

func (e *Engine) buildSuite(ctx context.Context, suite *suite, name string) error {
	downloads, err := cache.Get(ctx, cache.Recipe{
		Kind:   "debian-packages",
		Inputs: []string{suite.content},
		Keep:   4,
		Build: func(ctx context.Context, dir string) error {
			e.progress("downloading Debian " + suite.archive.Suite)
			return downloadSuite(ctx, suite.archive, dir)
		},
	})
	if err != nil {
		return err
	}
	defer downloads.Release()
	essential, essentialErr := apt.Downloaded(downloads.Path("essential"))
	rest, restErr := apt.Downloaded(downloads.Path("rest"))
	if err := errors.Join(essentialErr, restErr); err != nil {
		return err
	}

	e.progress("building an image of Debian " + suite.archive.Suite)
	seedName := suiteImages.name("seed", randomName())
	dismissJanitor, err := e.startJanitor(anImage, seedName)
	if err != nil {
		return err
	}
	defer dismissJanitor()
	defer func() { _ = e.removeImage(context.WithoutCancel(ctx), seedName) }()
	seed, err := e.importImage(ctx, seedName, func(root *tar.Writer) error { return apt.Unpack(ctx, root, essential) })
	if err != nil {
		return err
	}
	return e.install(ctx, seed, name, bootstrapScript+installScript, map[string][]string{"essential": essential, "packages": rest})
}

// downloadSuite keeps the essential packages apart from the rest.
func downloadSuite(ctx context.Context, archive apt.Archive, dir string) error {
	essential, err := archive.Download(ctx, dir+"/essential", apt.Request{Packages: essentialPackages})
	if err != nil {
		return err
	}
	installed, err := apt.Status(ctx, essential)
	if err != nil {
		return err
	}
	_, err = archive.Download(ctx, dir+"/rest", apt.Request{Packages: stackPackages, Installed: installed})
	return err
}

func (e *Engine) buildWithDebs(ctx context.Context, suite *suite, base Image, debs []apt.Deb, name string) error {
	e.progress("installing the packages under test")
	var paths []string
	for _, deb := range debs {
		paths = append(paths, deb.Path)
	}
	dependencies, err := cache.Get(ctx, cache.Recipe{
		Kind:   "debian-dependencies",
		Inputs: []string{name},
		Keep:   2,
		Build: func(ctx context.Context, dir string) error {
			installed, err := e.readFile(ctx, base, "/var/lib/dpkg/status")
			if err != nil {
				return err
			}
			_, err = suite.archive.Download(ctx, dir, apt.Request{Packages: paths, Installed: installed})
			return err
		},
	})
	if err != nil {
		return fmt.Errorf("the packages cannot be installed on Debian %s: %w", suite.archive.Suite, err)
	}
	defer dependencies.Release()
	needed, err := apt.Downloaded(dependencies.Dir)
	if err != nil {
		return err
	}
	return e.install(ctx, base, name, installScript, map[string][]string{"packages": slices.Concat(needed, paths)})
}
