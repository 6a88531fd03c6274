package stack

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// architecture is how glibc lays out one processor's libraries.
type architecture struct {
	machine elf.Machine
	triplet string
	loader  string
	// cacheFlags marks its libraries in ld.so.cache.
	cacheFlags uint32
}

var native = func() architecture {
	if runtime.GOARCH == "arm64" {
		return architecture{elf.EM_AARCH64, "aarch64-linux-gnu", "/lib/ld-linux-aarch64.so.1", 0x0a03}
	}
	return architecture{elf.EM_X86_64, "x86_64-linux-gnu", "/lib64/ld-linux-x86-64.so.2", 0x0303}
}()

// LoaderPath is the dynamic loader that rdmacheck needs in a root to run there.
func LoaderPath() string { return native.loader }

// build is what an ELF file was built for.
type build struct {
	class   elf.Class
	machine elf.Machine
}

func (b build) isNative() bool { return b == build{elf.ELFCLASS64, native.machine} }

func (b build) String() string {
	bits := strings.TrimPrefix(b.class.String(), "ELFCLASS")
	return bits + "-bit " + strings.ToLower(strings.TrimPrefix(b.machine.String(), "EM_"))
}

// isRegular keeps readers away from pipes, on which they would wait for ever.
func isRegular(hostPath string) bool {
	info, err := os.Stat(hostPath)
	return err == nil && info.Mode().IsRegular()
}

// buildOf reads no more than the start of the header, as the loader does when
// it decides whether to pass a file over.
func buildOf(hostPath string) (built build, isELF bool) {
	if !isRegular(hostPath) {
		return build{}, false
	}
	file, err := os.Open(hostPath)
	if err != nil {
		return build{}, false
	}
	defer file.Close()
	const machineOffset = elf.EI_NIDENT + 2
	header := make([]byte, machineOffset+2)
	if _, err := io.ReadFull(file, header); err != nil || string(header[:len(elf.ELFMAG)]) != elf.ELFMAG {
		return build{}, false
	}
	var order binary.ByteOrder = binary.LittleEndian
	if elf.Data(header[elf.EI_DATA]) == elf.ELFDATA2MSB {
		order = binary.BigEndian
	}
	return build{elf.Class(header[elf.EI_CLASS]), elf.Machine(order.Uint16(header[machineOffset:]))}, true
}

// ForeignBuild names what an ELF file was built for, if that is not this computer.
func ForeignBuild(hostPath string) (name string, foreign bool) {
	built, isELF := buildOf(hostPath)
	return built.String(), isELF && !built.isNative()
}

// checkArchitecture refuses a stack that is built only for other processors.
// With such a prefix, the loader would quietly take the host's libraries.
func (s Stack) checkArchitecture() error {
	var foreign error
	for _, path := range s.samples() {
		built, isELF := buildOf(s.HostPath(path))
		if built.isNative() {
			return nil
		}
		if isELF && foreign == nil {
			foreign = fmt.Errorf("%s is built for %s, and this computer is %s; test it on one of its own architecture",
				path, built, build{elf.ELFCLASS64, native.machine})
		}
	}
	return foreign
}

// samples are files that show what the stack is built for.
func (s Stack) samples() []string {
	if s.Prefix == "" {
		return []string{"/bin/sh", "/usr/bin/env", native.loader}
	}
	dirs := s.inPrefix("bin", "lib64", "lib")
	for _, name := range s.list(s.Prefix + "/lib") {
		if strings.Contains(name, "-linux-gnu") {
			dirs = append(dirs, filepath.Join(s.Prefix, "lib", name))
		}
	}
	var files []string
	for _, dir := range dirs {
		for _, name := range s.list(dir) {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return files
}
