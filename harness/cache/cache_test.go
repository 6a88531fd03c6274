package cache_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/cache"
)

const contentBytes = 64 << 10

// fixture is a cache that counts its builds.
type fixture struct {
	*WithT
	*cache.Cache
	builds atomic.Int32
}

func newFixture(t *testing.T) *fixture {
	return &fixture{WithT: NewWithT(t), Cache: &cache.Cache{Dir: t.TempDir(), Limit: 1 << 30}}
}

func (f *fixture) recipe(inputs ...string) cache.Recipe {
	return cache.Recipe{Kind: "test-kind", Inputs: inputs, Build: func(_ context.Context, dir string) error {
		f.builds.Add(1)
		return os.WriteFile(filepath.Join(dir, "content"), make([]byte, contentBytes), 0o600)
	}}
}

func (f *fixture) hold(recipe cache.Recipe) *cache.Entry {
	entry, err := f.Get(context.Background(), recipe)
	f.Expect(err).NotTo(HaveOccurred())
	return entry
}

// useAt gets and releases an entry, as if some hours after a fixed time.
func (f *fixture) useAt(hours int64, recipe cache.Recipe) string {
	entry := f.hold(recipe)
	entry.Release()
	f.Expect(os.Chtimes(entry.Dir, time.Time{}, time.Unix(hours*3600, 0))).To(Succeed())
	return entry.Dir
}

func TestBuildsOncePerInputs(t *testing.T) {
	f := newFixture(t)
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() { f.Expect(f.hold(f.recipe("a", "b")).Path("content")).To(BeARegularFile()) })
	}
	callers.Wait()
	f.Expect(f.builds.Load()).To(BeEquivalentTo(1))

	f.hold(f.recipe("a b"))
	f.Expect(f.builds.Load()).To(BeEquivalentTo(2))
	f.Expect(os.ReadDir(f.Dir)).To(HaveLen(2), "no lock or partial folder is left")
}

func TestRebuildsADamagedEntry(t *testing.T) {
	for name, damage := range map[string]func(*cache.Entry) error{
		"overwritten": func(e *cache.Entry) error { return os.WriteFile(e.Path("content"), make([]byte, contentBytes), 0) },
		"truncated":   func(e *cache.Entry) error { return os.Truncate(e.Path("content"), 1) },
		"removed":     func(e *cache.Entry) error { return os.Remove(e.Path("content")) },
		"manifest":    func(e *cache.Entry) error { return os.WriteFile(e.Path(".manifest.json"), []byte("{}"), 0) },
		"made a file": func(e *cache.Entry) error { return errors.Join(os.RemoveAll(e.Dir), os.WriteFile(e.Dir, nil, 0o600)) },
		"discarded":   func(e *cache.Entry) error { e.Discard(); return nil },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.Expect(damage(f.hold(f.recipe()))).To(Succeed())
			f.Expect(os.ReadFile(f.hold(f.recipe()).Path("content"))).To(HaveLen(contentBytes))
			f.Expect(f.builds.Load()).To(BeEquivalentTo(2))
		})
	}
}

func TestALateDiscardSparesTheRebuiltEntry(t *testing.T) {
	f := newFixture(t)
	first, second := f.hold(f.recipe()), f.hold(f.recipe())
	first.Discard()
	f.hold(f.recipe())
	second.Discard()
	f.hold(f.recipe())
	f.Expect(f.builds.Load()).To(BeEquivalentTo(2))
}

func TestAFailedBuildLeavesNothing(t *testing.T) {
	f := newFixture(t)
	_, err := f.Get(t.Context(), cache.Recipe{Kind: "full", Build: func(_ context.Context, dir string) error {
		f.Expect(os.MkdirAll(filepath.Join(dir, "closed", "inner"), 0o700)).To(Succeed())
		f.Expect(os.Chmod(filepath.Join(dir, "closed"), 0)).To(Succeed())
		return syscall.ENOSPC
	}})
	f.Expect(err).To(MatchError(ContainSubstring("rdmacheck cache clean")))
	f.Expect(os.ReadDir(f.Dir)).To(BeEmpty())
}

func TestAWaiterCanBeCancelled(t *testing.T) {
	f := newFixture(t)
	recipe := f.recipe()
	recipe.Build = func(ctx context.Context, _ string) error {
		ctx, cancel := context.WithCancel(ctx)
		cancel()
		_, err := f.Get(ctx, f.recipe())
		return err
	}
	f.Expect(f.Get(t.Context(), recipe)).Error().To(MatchError(context.Canceled))
}

func TestEvictsTheLeastRecentlyUsedIdleEntries(t *testing.T) {
	for name, bound := range map[string]func(*fixture, *cache.Recipe){
		"by size":   func(f *fixture, _ *cache.Recipe) { f.Limit = contentBytes * 5 / 2 },
		"by number": func(_ *fixture, recipe *cache.Recipe) { recipe.Keep = 2 },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			held := f.hold(f.recipe("held"))
			defer held.Release()
			f.useAt(1, f.recipe("held"))
			old, recent := f.useAt(2, f.recipe("old")), f.useAt(3, f.recipe("recent"))

			recipe := f.recipe("new")
			bound(f, &recipe)
			f.Expect([]string{f.hold(recipe).Dir, recent, held.Dir}).To(HaveEach(BeADirectory()))
			f.Expect(old).NotTo(BeAnExistingFile())
		})
	}
}

func TestCleanSparesWhatIsInUseOrNotItsOwn(t *testing.T) {
	f := newFixture(t)
	held, idle := f.hold(f.recipe("held")), f.useAt(1, f.recipe("idle"))
	defer held.Release()
	foreign := filepath.Join(f.Dir, "my-notes")
	f.Expect(os.WriteFile(foreign, nil, 0o600)).To(Succeed())

	cleaned, err := f.Clean()
	f.Expect(err).NotTo(HaveOccurred())
	f.Expect([]int{cleaned.Removed, cleaned.InUse}).To(Equal([]int{1, 1}))
	f.Expect([]string{held.Path("content"), foreign}).To(HaveEach(BeARegularFile()))
	f.Expect(idle).NotTo(BeAnExistingFile())
}

func TestOpenIsPrivate(t *testing.T) {
	g := NewWithT(t)
	dir := filepath.Join(t.TempDir(), "rdmacheck")
	t.Setenv("XDG_CACHE_HOME", filepath.Dir(dir))
	g.Expect(os.Mkdir(dir, 0o755)).To(Succeed())
	g.Expect(cache.Open()).To(HaveField("Dir", dir))
	g.Expect(os.Stat(dir)).To(HaveField("Mode()", os.ModeDir|0o700))
}

func TestOpenRefusesAnotherUsersFolder(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a folder away")
	}
	g := NewWithT(t)
	t.Setenv("XDG_CACHE_HOME", "/dev/null")
	t.Setenv("TMPDIR", t.TempDir())
	fallback, err := cache.Open()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(fallback.Dir).To(HavePrefix(os.TempDir()))

	g.Expect(os.Chown(fallback.Dir, 12345, 12345)).To(Succeed())
	g.Expect(cache.Open()).Error().To(MatchError(ContainSubstring("belongs to another user")))
}

func TestOpenReadsTheLimit(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("RDMACHECK_CACHE_MIB", "3")
	g.Expect(cache.Open()).To(HaveField("Limit", int64(3<<20)))
	t.Setenv("RDMACHECK_CACHE_MIB", "3G")
	g.Expect(cache.Open()).Error().To(MatchError(ContainSubstring("whole number of mebibytes")))
}
