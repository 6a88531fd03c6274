// Package apt fetches the packages of any Debian suite with the host's apt-get,
// as an ordinary user and without touching the host's own package state. It
// runs no package's scripts, and it spares containers the need for a network.
package apt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const (
	// MirrorVariable names a mirror to use in place of the host's.
	MirrorVariable = "RDMACHECK_DEBIAN_MIRROR"
	keyring        = "/usr/share/keyrings/debian-archive-keyring.gpg"
)

// ErrNoSuchSuite means that the mirror answered, and lacks the suite.
var ErrNoSuchSuite = errors.New("no such suite")

// Archive is one suite on one mirror.
type Archive struct {
	Mirror, Suite string
	// Lists is the folder that holds its package indexes. Update fills it.
	Lists string
}

// Request is a set of packages to install, with their dependencies.
type Request struct {
	// Packages are names, apt patterns or absolute paths of .deb files.
	Packages []string
	// Installed is the dpkg status file of the system that will get them.
	Installed []byte
}

// Mirror returns the Debian mirror of the host's apt sources.
func Mirror(ctx context.Context) (string, error) {
	if _, err := exec.LookPath("apt-get"); err != nil {
		return "", errors.New("building a Debian image needs apt-get; use image:REF, or run rdmacheck from its runner image")
	}
	if _, err := os.Stat(keyring); err != nil {
		return "", fmt.Errorf("install debian-archive-keyring to build a Debian image: %w", err)
	}
	if mirror := os.Getenv(MirrorVariable); mirror != "" {
		if strings.ContainsAny(mirror, " \t\r\n#[") || !strings.Contains(mirror, ":") {
			return "", fmt.Errorf("%s is %q; it must be the URL of a Debian mirror", MirrorVariable, mirror)
		}
		return mirror, nil
	}
	listing, err := output(command(ctx, "apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian", "Created-By: Packages"))
	if err != nil {
		return "", err
	}
	mirror, _, _ := strings.Cut(listing, "\n")
	if mirror == "" {
		return "", fmt.Errorf("this computer's apt knows no Debian mirror; run apt-get update, or set %s to one", MirrorVariable)
	}
	return mirror, nil
}

// Update downloads and verifies the indexes. Work is an empty scratch folder.
func (a Archive) Update(ctx context.Context, work string) error {
	if err := os.MkdirAll(filepath.Join(a.Lists, "partial"), 0o700); err != nil {
		return err
	}
	_, err := a.aptGet(ctx, work, nil, "update", "-o", "APT::Update::Error-Mode=any")
	if err != nil && strings.Contains(err.Error(), "does not have a Release file") {
		return fmt.Errorf("%w: the Debian mirror does not serve %q: %w", ErrNoSuchSuite, a.Suite, err)
	}
	return err
}

// Resolve names each file that Download would fetch, with its checksum.
func (a Archive) Resolve(ctx context.Context, work string, request Request) ([]string, error) {
	listing, err := a.install(ctx, work, request, "--print-uris", "-qq", "-o", "Acquire::ForceHash=SHA256")
	if err != nil {
		return nil, err
	}
	var files []string
	for line := range strings.Lines(listing) {
		if _, file, ok := strings.Cut(strings.TrimSpace(line), "' "); ok {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return files, nil
}

// Download fetches what a request needs and work does not hold yet. It returns
// the paths of all the packages that work then holds.
func (a Archive) Download(ctx context.Context, work string, request Request) ([]string, error) {
	if _, err := a.install(ctx, work, request, "--download-only"); err != nil {
		return nil, err
	}
	return Downloaded(work)
}

// Downloaded returns the paths of the packages that Download left in work.
func Downloaded(work string) ([]string, error) {
	return debsIn(filepath.Join(work, "archives"))
}

func (a Archive) install(ctx context.Context, work string, request Request, options ...string) (string, error) {
	arguments := slices.Concat([]string{"install", "--yes", "--no-install-recommends", "--allow-downgrades"}, options, request.Packages)
	return a.aptGet(ctx, work, request.Installed, arguments...)
}

// aptGet runs apt-get with all its state in work. Of the host's configuration
// it keeps the Acquire tree, which holds proxies, and none of the hooks.
func (a Archive) aptGet(ctx context.Context, work string, installed []byte, arguments ...string) (string, error) {
	acquire, err := output(command(ctx, "apt-config", "dump", "--no-empty", "Acquire::http", "Acquire::https"))
	if err != nil {
		return "", err
	}
	for _, dir := range []string{"archives/partial", "empty"} {
		if err := os.MkdirAll(filepath.Join(work, dir), 0o700); err != nil {
			return "", err
		}
	}
	for name, content := range map[string]string{
		"apt.conf":     acquire + a.configuration(work),
		"sources.list": fmt.Sprintf("deb [signed-by=%s] %s %s main\n", keyring, a.Mirror, a.Suite),
		"status":       string(installed),
	} {
		if err := os.WriteFile(filepath.Join(work, name), []byte(content), 0o600); err != nil {
			return "", err
		}
	}
	aptGet := command(ctx, "apt-get", arguments...)
	aptGet.Env = append(aptGet.Env, "APT_CONFIG="+filepath.Join(work, "apt.conf"))
	return output(aptGet)
}

func (a Archive) configuration(work string) string {
	return fmt.Sprintf(`
Dir::Etc::Main "/dev/null";
Dir::Etc::Parts "%[1]s/empty";
Dir::Etc::SourceList "%[1]s/sources.list";
Dir::Etc::SourceParts "%[1]s/empty";
Dir::Etc::Preferences "/dev/null";
Dir::Etc::PreferencesParts "%[1]s/empty";
Dir::State "%[1]s";
Dir::State::Status "%[1]s/status";
Dir::State::Lists "%[2]s";
Dir::Cache "%[1]s";
Dir::Cache::PkgCache "";
Dir::Cache::SrcPkgCache "";
Dir::Log "%[1]s";
APT::Architectures { "%[3]s"; };
APT::Sandbox::User "";
Acquire::Languages "none";
Acquire::Retries "3";
Debug::NoLocking "true";
`, work, a.Lists, Architecture)
}

func command(ctx context.Context, name string, arguments ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, arguments...)
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

func output(cmd *exec.Cmd) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		// apt explains unmet dependencies on standard output.
		_, unmet, _ := strings.Cut(stdout.String(), "unmet dependencies:\n")
		return "", fmt.Errorf("%s %s: %w\n%s", cmd.Args[0], cmd.Args[1], err, strings.TrimRight(unmet+stderr.String(), "\n"))
	}
	return stdout.String(), nil
}
