package containers

import (
	"archive/tar"
	"bufio"
	"errors"
	"io"
	"os"
)

// tarStream returns the archive that write produces, without storing it.
func tarStream(write func(*tar.Writer) error) io.ReadCloser {
	reader, writer := io.Pipe()
	go func() {
		buffer := bufio.NewWriterSize(writer, 1<<20)
		archive := tar.NewWriter(buffer)
		err := write(archive)
		if err == nil {
			err = errors.Join(archive.Close(), buffer.Flush())
		}
		writer.CloseWithError(err)
	}()
	return reader
}

// addFile stores a file of the host's, for every user to read and run.
func addFile(archive *tar.Writer, name, source string) error {
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if err := archive.WriteHeader(&tar.Header{Name: name, Size: info.Size(), Mode: 0o755, ModTime: info.ModTime()}); err != nil {
		return err
	}
	_, err = io.Copy(archive, file)
	return err
}

func addDir(archive *tar.Writer, name string, mode int64) error {
	return archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: name, Mode: mode})
}
