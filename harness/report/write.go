package report

import (
	"encoding/json"
	"os"
	"path/filepath"
)

// Write stores a report and its evidence in a folder.
func Write(dir string, whole *Report, evidence Evidence) error {
	encoded, err := json.MarshalIndent(whole, "", "  ")
	if err != nil {
		return err
	}
	files := Evidence{"report.json": encoded}
	for name, content := range evidence {
		files[name] = content
	}
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
