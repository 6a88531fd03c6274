package containers

import (
	"archive/tar"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func archiveOf(t *testing.T, headers ...tar.Header) *bytes.Buffer {
	var stream bytes.Buffer
	archive := tar.NewWriter(&stream)
	for _, header := range headers {
		NewWithT(t).Expect(archive.WriteHeader(&header)).To(Succeed())
	}
	NewWithT(t).Expect(archive.Close()).To(Succeed())
	return &stream
}

func TestExtractNeedsNoPrivilegeAndGrantsNone(t *testing.T) {
	g := NewWithT(t)
	root := filepath.Join(t.TempDir(), "root")
	g.Expect(extract(archiveOf(t,
		tar.Header{Name: "usr/", Typeflag: tar.TypeDir, Mode: 0o555},
		tar.Header{Name: "usr/su", Mode: 0o4700},
		tar.Header{Name: "usr/shadow", Mode: 0},
		tar.Header{Name: "usr/twin", Typeflag: tar.TypeLink, Linkname: "usr/su"},
		tar.Header{Name: "bin", Typeflag: tar.TypeSymlink, Linkname: "/usr"},
		tar.Header{Name: "disk", Typeflag: tar.TypeBlock, Devmajor: 8},
		tar.Header{Name: ownExecutable[1:]},
	), root)).To(Succeed())

	g.Expect(os.Stat(root + "/usr/twin")).To(HaveField("Mode()", fs.FileMode(0o700)))
	g.Expect(os.Stat(root + "/usr/shadow")).To(HaveField("Mode()", fs.FileMode(0o600)))
	g.Expect(os.Readlink(root + "/bin")).To(Equal("/usr"))
	g.Expect(filepath.Glob(root + "/*")).To(ConsistOf(root+"/bin", root+"/usr"))
}

func TestExtractWritesNothingOutside(t *testing.T) {
	outside := t.TempDir()
	for name, headers := range map[string][]tar.Header{
		"dots":      {{Name: "../../" + filepath.Base(outside) + "/file"}},
		"link":      {{Name: "link", Typeflag: tar.TypeSymlink, Linkname: outside}, {Name: "link/file"}},
		"last link": {{Name: "link", Typeflag: tar.TypeSymlink, Linkname: outside + "/file"}, {Name: "link"}},
	} {
		g := NewWithT(t)
		g.Expect(extract(archiveOf(t, headers...), filepath.Join(t.TempDir(), "root"))).NotTo(Succeed(), name)
		g.Expect(os.ReadDir(outside)).To(BeEmpty(), name)
	}
}
