package containers

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"time"

	"github.com/gofrs/flock"
	"github.com/moby/moby/client"
)

const stagingDir = "/.rdmacheck-install"

// bootstrapScript turns the unpacked essential packages into installed ones.
// They depend on each other in circles, and the others need the user database.
const bootstrapScript = `
printf '%s\n' force-unsafe-io 'path-exclude=/usr/share/doc/*' 'path-exclude=/usr/share/locale/*' >/etc/dpkg/dpkg.cfg.d/rdmacheck
printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d
chmod 755 /usr/sbin/policy-rc.d
touch /var/lib/dpkg/status
dpkg --install --force-depends essential/*base-passwd_*.deb
dpkg --install --force-depends essential/*.deb
`

// installScript reinstalls, because a rebuilt package may keep its version.
const installScript = `
apt-get install --yes --reinstall --allow-downgrades --no-install-recommends \
	-o Dpkg::Options::=--force-confnew -o Dpkg::Use-Pty=false ./packages/*.deb
rm -rf "$PWD" /var/cache/apt/*.bin
`

var installEnv = []string{
	"DEBIAN_FRONTEND=noninteractive", "LC_ALL=C",
	"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
}

// install runs a script in a container of parent, in a folder that has the
// given sub-folders of package files, and keeps the outcome as an image.
func (e *Engine) install(ctx context.Context, parent Image, name, script string, packages map[string][]string) (err error) {
	builder, err := e.start(ctx, plan{
		image:       parent,
		mainProcess: []string{"/bin/cat"},
		files:       func(archive *tar.Writer) error { return addPackages(archive, packages) },
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, builder.Close()) }()

	if _, err := builder.run(ctx, installEnv, "/bin/bash", "-ec", "exec 2>&1; cd "+stagingDir+script); err != nil {
		return fmt.Errorf("installing packages: %w", err)
	}
	_, err = e.client.ContainerCommit(ctx, builder.GetContainerID(), client.ContainerCommitOptions{
		Reference: name,
		Changes:   []string{`CMD ["/bin/bash"]`},
		// A paused container would not notice the end of its lifeline.
		NoPause: true,
	})
	return err
}

// addPackages numbers the files, since two of them may share a name.
func addPackages(archive *tar.Writer, packages map[string][]string) error {
	for dir, files := range packages {
		for i, file := range files {
			name := fmt.Sprintf("%s/%s/%04d-%s", stagingDir, dir, i, path.Base(file))
			if err := addFile(archive, name, file); err != nil {
				return err
			}
		}
	}
	return nil
}

// readFile returns a file of an image that install made.
func (e *Engine) readFile(ctx context.Context, image Image, name string) (content []byte, err error) {
	reader, err := e.start(ctx, plan{
		image:       image,
		mainProcess: []string{"/bin/cat"},
		files:       func(*tar.Writer) error { return nil },
	})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, reader.Close()) }()
	text, err := reader.run(ctx, nil, "/bin/cat", name)
	return []byte(text), err
}

func lockDir(ctx context.Context, dir string) (unlock func(), err error) {
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}
