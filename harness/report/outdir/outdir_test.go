package outdir_test

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/report/outdir"
)

type files map[string]string

func replace(dir string, contents files) error {
	folder, err := outdir.Open(dir, "report.json")
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Replace(func(batch *outdir.Batch) error {
		for name, text := range contents {
			err := batch.Add(name, func(w io.Writer) error {
				_, err := io.WriteString(w, text)
				return err
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func contentsOf(g Gomega, dir string) files {
	found := files{}
	g.Expect(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == ".rdmacheck-files" {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		found[name] = string(data)
		return err
	})).To(Succeed())
	return found
}

func put(g Gomega, dir, name, text string) {
	g.Expect(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
}

func TestReplacesItsOwnFilesAndKeepsTheUsers(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(replace(dir, files{"report.json": "1", "evidence/a/old": "1", "evidence/b/edited": "1"})).To(Succeed())
	put(g, dir, "evidence/notes", "mine")
	put(g, dir, "evidence/b/edited", "annotated")
	put(g, dir, ".rdmacheck-staging/1", "left by a killed run")

	g.Expect(replace(dir, files{"report.json": "2", "evidence/c/new": "2"})).To(Succeed())
	g.Expect(contentsOf(g, dir)).To(Equal(files{
		"report.json": "2", "evidence/c/new": "2", "evidence/notes": "mine", "evidence/b/edited": "annotated",
	}))
	g.Expect(filepath.Join(dir, "evidence/a")).NotTo(BeADirectory())
}

func TestRefusesToOverwriteTheUsersFiles(t *testing.T) {
	for _, name := range []string{"report.json", "evidence/a"} {
		g, dir := NewWithT(t), t.TempDir()
		put(g, dir, name, "mine")
		err := replace(dir, files{"report.json": "1", "evidence/a": "1"})
		g.Expect(err).To(MatchError(ContainSubstring(name + " was not written by rdmacheck")))
		g.Expect(contentsOf(g, dir)).To(Equal(files{name: "mine"}))
	}
}

func TestStaysInsideTheFolder(t *testing.T) {
	g, dir, elsewhere := NewWithT(t), t.TempDir(), t.TempDir()
	g.Expect(os.Symlink(elsewhere, filepath.Join(dir, "evidence"))).To(Succeed())
	g.Expect(replace(dir, files{"evidence/a": "1"})).NotTo(Succeed())
	g.Expect(contentsOf(g, elsewhere)).To(BeEmpty())
}

func TestAFailedWriteChangesNothing(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(replace(dir, files{"report.json": "1"})).To(Succeed())
	folder, err := outdir.Open(dir)
	g.Expect(err).NotTo(HaveOccurred())
	defer folder.Close()

	err = folder.Replace(func(batch *outdir.Batch) error {
		return batch.Add("report.json", func(io.Writer) error { return syscall.ENOSPC })
	})
	g.Expect(err).To(MatchError("cannot write to " + dir + ": no space left on device"))
	g.Expect(contentsOf(g, dir)).To(Equal(files{"report.json": "1"}))

	g.Expect(folder.Clear()).To(Succeed())
	g.Expect(os.ReadDir(dir)).To(BeEmpty())
}

func TestOneWriterAtATime(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	first, err := outdir.Open(dir)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(replace(dir, files{})).To(MatchError(ContainSubstring("another rdmacheck is writing")))
	first.Close()
	g.Expect(replace(dir, files{})).To(Succeed())
}
