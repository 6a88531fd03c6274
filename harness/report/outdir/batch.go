package outdir

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path"
	"strconv"
	"sync"
)

const (
	stagingName = ".rdmacheck-staging"
	bufferBytes = 64 << 10
)

// Batch collects the files of one Replace. It is safe for concurrent use.
type Batch struct {
	root *os.Root

	mutex   sync.Mutex
	created int
	files   []stagedFile
}

type stagedFile struct{ name, staged, digest string }

// Add stages a file. Its name is relative to the folder, with slashes.
func (b *Batch) Add(name string, write func(io.Writer) error) error {
	b.mutex.Lock()
	b.created++
	staged := path.Join(stagingName, strconv.Itoa(b.created))
	b.mutex.Unlock()

	// Waiting for the disk after each of thousands of transcripts would take
	// minutes, so only the files at the top are made durable.
	durable := path.Dir(name) == "."
	digest, err := writeFile(b.root, staged, durable, write)
	if err != nil {
		return err
	}

	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.files = append(b.files, stagedFile{name: name, staged: staged, digest: digest})
	return nil
}

func writeFile(root *os.Root, name string, durable bool, write func(io.Writer) error) (digest string, err error) {
	file, err := root.Create(name)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	hash := sha256.New()
	buffer := bufio.NewWriterSize(io.MultiWriter(file, hash), bufferBytes)
	if err := write(buffer); err != nil {
		return "", err
	}
	if err := buffer.Flush(); err != nil {
		return "", err
	}
	if durable {
		err = file.Sync()
	}
	return hex.EncodeToString(hash.Sum(nil)), err
}
