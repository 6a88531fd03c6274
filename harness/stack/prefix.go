package stack

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// condaVersions reads the names of conda's records, NAME-VERSION-BUILD.json.
func (s Stack) condaVersions() map[string]string {
	versions := map[string]string{}
	for _, file := range s.list(s.Prefix + "/conda-meta") {
		record, isRecord := strings.CutSuffix(file, ".json")
		fields := strings.Split(record, "-")
		if last := len(fields) - 2; isRecord && last > 0 {
			versions[strings.Join(fields[:last], "-")] = strings.Join(fields[last:], "-")
		}
	}
	return versions
}

// builtVersions identifies the prefix's copy of a part, if it has one: by its
// conda packages, or else by its pkg-config files and the digests of its
// libraries, which tell two builds of one version apart.
func (s Stack) builtVersions(part part, conda map[string]string) map[string]string {
	versions := map[string]string{}
	for name, version := range conda {
		if slices.Contains(part.names, name) {
			versions[name] = version
		}
	}
	if len(versions) > 0 {
		return versions
	}
	for _, dir := range slices.Backward(s.prefixLibraryDirs()) {
		for _, name := range part.pkgConfig {
			if version := fieldOf(s.readText(dir+"/pkgconfig/"+name+".pc"), "Version:"); version != "" {
				versions[name] = version
			}
		}
		for _, name := range s.list(dir) {
			if startsWithAny(name, part.libraries) && isSoname(name) {
				if digest, err := shortDigest(s.HostPath(filepath.Join(dir, name))); err == nil {
					versions[name] = digest
				}
			}
		}
	}
	return versions
}

// isSoname is true of libx.so.2, which outlasts releases, and false of its
// aliases libx.so and libx.so.2.0.1.
func isSoname(name string) bool {
	_, version, found := strings.Cut(name, ".so.")
	return found && !strings.Contains(version, ".")
}

func shortDigest(hostPath string) (string, error) {
	if !isRegular(hostPath) {
		return "", os.ErrInvalid
	}
	file, err := os.Open(hostPath)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("sha256:%.6x", hash.Sum(nil)), err
}
