package stack

import (
	"bytes"
	"encoding/binary"
	"os"
)

// The layout of ld.so.cache. Before glibc 2.32, a table in an older layout came
// first; the present one follows it and holds the same libraries.
const (
	cacheMagic      = "glibc-ld.so.cache1.1"
	cacheHeaderSize = 48
	cacheEntrySize  = 24
	longestPath     = 4096
)

func (s Stack) cachedLibraries() map[string]string {
	path := s.HostPath("/etc/ld.so.cache")
	if !isRegular(path) {
		return nil
	}
	content, _ := os.ReadFile(path) // ld.so, too, does without a cache that it cannot read.
	return parseLoaderCache(content)
}

// parseLoaderCache maps names to the paths of this architecture's libraries. It
// leaves out the variants for particular processors, in glibc-hwcaps.
func parseLoaderCache(content []byte) map[string]string {
	start := bytes.Index(content, []byte(cacheMagic))
	if start < 0 || len(content)-start < cacheHeaderSize {
		return nil
	}
	cache := content[start:]
	order := binary.NativeEndian
	count := min(int(order.Uint32(cache[len(cacheMagic):])), (len(cache)-cacheHeaderSize)/cacheEntrySize)

	libraries := make(map[string]string, count)
	for i := range count {
		entry := cache[cacheHeaderSize+i*cacheEntrySize:]
		flags, hardware := order.Uint32(entry), order.Uint64(entry[16:])
		if flags != native.cacheFlags || hardware != 0 {
			continue
		}
		name, path := stringAt(cache, order.Uint32(entry[4:])), stringAt(cache, order.Uint32(entry[8:]))
		if _, taken := libraries[name]; !taken && name != "" && path != "" {
			libraries[name] = path
		}
	}
	return libraries
}

func stringAt(cache []byte, offset uint32) string {
	rest := cache[min(int(offset), len(cache)):]
	text, _, terminated := bytes.Cut(rest[:min(len(rest), longestPath)], []byte{0})
	if !terminated {
		return ""
	}
	return string(text)
}
