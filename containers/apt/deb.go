package apt

import (
	"archive/tar"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Architecture is Debian's name for this computer's. On amd64 and arm64, for
// which rdmacheck is built, Go's name is the same.
const Architecture = runtime.GOARCH

// Deb is a package file that can be installed on this architecture.
type Deb struct {
	Path, Package string
	// Digest is the SHA-256 of the file.
	Digest string
}

// OpenDebs checks package files, and returns them in the order of their
// packages' names. A folder stands for the .deb files in it.
func OpenDebs(ctx context.Context, paths []string) ([]Deb, error) {
	files, err := expandFolders(paths)
	if err != nil {
		return nil, err
	}
	byPackage := map[string]Deb{}
	for _, file := range files {
		deb, err := openDeb(ctx, file)
		if err != nil {
			return nil, err
		}
		if other, taken := byPackage[deb.Package]; taken && other.Digest != deb.Digest {
			return nil, fmt.Errorf("%s and %s are both %s; give one of them", other.Path, deb.Path, deb.Package)
		}
		byPackage[deb.Package] = deb
	}
	return slices.SortedFunc(maps.Values(byPackage), func(a, b Deb) int { return strings.Compare(a.Package, b.Package) }), nil
}

func expandFolders(paths []string) ([]string, error) {
	var files []string
	for _, name := range paths {
		if info, err := os.Stat(name); err != nil || !info.IsDir() {
			files = append(files, name)
			continue
		}
		inside, err := debsIn(name)
		if err != nil {
			return nil, err
		}
		if len(inside) == 0 {
			return nil, fmt.Errorf("the folder %s has no .deb file", name)
		}
		files = append(files, inside...)
	}
	return files, nil
}

func debsIn(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".deb") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, err
}

func openDeb(ctx context.Context, name string) (Deb, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return Deb{}, err
	}
	digest, err := digestOf(name)
	if err != nil {
		return Deb{}, err
	}
	if !strings.HasSuffix(name, ".deb") {
		return Deb{}, fmt.Errorf("%s: apt installs only files whose names end in .deb", name)
	}
	control, err := output(command(ctx, "dpkg-deb", "--showformat=${Package} ${Architecture}", "--show", absolute))
	fields := strings.Fields(control)
	if err != nil || len(fields) != 2 {
		return Deb{}, errors.Join(fmt.Errorf("%s is not a Debian binary package", name), err)
	}
	if architecture := fields[1]; architecture != "all" && architecture != Architecture {
		return Deb{}, fmt.Errorf("%s is for %s, and this computer is %s", name, architecture, Architecture)
	}
	return Deb{Path: absolute, Package: fields[0], Digest: digest}, nil
}

func digestOf(name string) (string, error) {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a file", name)
	}
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

// mergedDirs are links into /usr on a Debian system, though packages older
// than Debian 13 still name files in them.
var mergedDirs = []string{"bin", "lib", "lib64", "sbin"}

// Unpack writes the files of packages as one root file system with a merged
// /usr. Given the essential packages, that is enough to run dpkg.
func Unpack(ctx context.Context, archive *tar.Writer, packages []string) error {
	root := rootWriter{archive: archive, written: map[string]bool{}}
	for _, dir := range mergedDirs {
		err := errors.Join(
			root.add(&tar.Header{Typeflag: tar.TypeDir, Name: "usr/" + dir, Mode: 0o755}, strings.NewReader("")),
			root.add(&tar.Header{Typeflag: tar.TypeSymlink, Name: dir, Linkname: "usr/" + dir, Mode: 0o777}, strings.NewReader("")))
		if err != nil {
			return err
		}
	}
	for _, file := range packages {
		if err := root.addPackage(ctx, file); err != nil {
			return fmt.Errorf("unpacking %s: %w", filepath.Base(file), err)
		}
	}
	return nil
}

// rootWriter writes each path once, as a container engine demands.
type rootWriter struct {
	archive *tar.Writer
	written map[string]bool
}

func (r rootWriter) add(header *tar.Header, content io.Reader) error {
	if r.written[header.Name] {
		return nil
	}
	r.written[header.Name] = true
	if err := r.archive.WriteHeader(header); err != nil {
		return err
	}
	_, err := io.Copy(r.archive, content)
	return err
}

func (r rootWriter) addPackage(ctx context.Context, file string) error {
	dpkgDeb := command(ctx, "dpkg-deb", "--fsys-tarfile", file)
	files, err := dpkgDeb.StdoutPipe()
	if err != nil {
		return err
	}
	if err := dpkgDeb.Start(); err != nil {
		return err
	}
	err = r.addMerged(tar.NewReader(files))
	_, _ = io.Copy(io.Discard, files)
	return errors.Join(err, dpkgDeb.Wait())
}

func (r rootWriter) addMerged(files *tar.Reader) error {
	for {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		header.Name, header.Format = merged(header.Name), tar.FormatPAX
		if header.Typeflag == tar.TypeLink {
			header.Linkname = merged(header.Linkname)
		}
		if err := r.add(header, files); err != nil {
			return err
		}
	}
}

func merged(name string) string {
	name = path.Clean(name)
	if top, _, _ := strings.Cut(name, "/"); slices.Contains(mergedDirs, top) {
		return "usr/" + name
	}
	return name
}

// Status returns the dpkg status file of a system that has just these packages.
func Status(ctx context.Context, packages []string) ([]byte, error) {
	var status []byte
	for _, file := range packages {
		control, err := output(command(ctx, "dpkg-deb", "--field", file))
		if err != nil {
			return nil, err
		}
		status = fmt.Appendf(status, "%s\nStatus: install ok installed\n\n", strings.TrimSpace(control))
	}
	return status, nil
}
