package disk

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Misnamed returns the files beside path that were probably meant to be it.
// They differ from it in letter case, in the ending that an editor added, or in
// .yml for .yaml. A folder that cannot be read has none.
func Misnamed(path string) []string {
	dir, name := filepath.Split(path)
	ending := filepath.Ext(name)
	stem := strings.TrimSuffix(name, ending)
	spellings := []string{name, name + ending, name + ".txt", stem + ".txt"}
	if ending == ".yaml" {
		spellings = append(spellings, stem+".yml", stem+".yml.txt")
	}
	// Where the file system ignores letter case, another spelling is path itself.
	proper, _ := os.Stat(path)
	entries, _ := os.ReadDir(filepath.Clean(dir))
	var misnamed []string
	for _, entry := range entries {
		if !slices.ContainsFunc(spellings, func(s string) bool { return strings.EqualFold(s, entry.Name()) }) {
			continue
		}
		other := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(other); err == nil && !info.IsDir() && !os.SameFile(info, proper) {
			misnamed = append(misnamed, other)
		}
	}
	return misnamed
}

// SlashHint returns a sentence to add to the error for a missing path, if the
// path was written for Windows and this is another system. Otherwise it is empty.
func SlashHint(path string) string {
	if filepath.Separator == '\\' || !strings.Contains(path, `\`) {
		return ""
	}
	return `. A backslash separates folders only on Windows: write /, which works everywhere`
}
