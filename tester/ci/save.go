package ci

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/internal/disk"
	"github.com/playwitness/playwitness/tester/check"
	"github.com/playwitness/playwitness/tester/internal/doc"
)

// The files that every report has.
const (
	jsonFile    = "ci.json"
	summaryFile = "summary.md"
	pageFile    = "report.html"
	junitFile   = "junit.xml"
)

// maxFileBytes bounds what is read of a file in the report's folder.
const maxFileBytes = 256 << 20

// Save writes ci.json, summary.md, report.html, junit.xml, the clips and the tapes
// to a folder. It does nothing if dir is empty.
//
// It first removes the files of the last report there. Any other file stays, and
// one that has the name of a new file is renamed to NAME.bak. If the report cannot
// be saved, it becomes a failure that says so.
func (r *Report) Save(dir string) error {
	if dir == "" {
		return nil
	}
	err := r.save(dir)
	if err == nil {
		return nil
	}
	err = fmt.Errorf("the report could not be saved in %s: %w", dir, err)
	if r.Verdict == check.Pass {
		r.Verdict, r.Cause, r.Summary = check.Fail, check.CauseTest, sentence(err.Error())
	}
	r.out = ""
	return errors.Join(err, removeLast(dir))
}

func (r *Report) save(dir string) error {
	if err := errors.Join(os.MkdirAll(dir, 0o777), removeLast(dir)); err != nil {
		return err
	}
	files := r.gather()
	for _, name := range append(slices.Sorted(maps.Keys(files)), jsonFile, summaryFile, pageFile, junitFile) {
		if err := r.moveAside(dir, name); err != nil {
			return err
		}
	}
	var page bytes.Buffer
	pageErr := r.page().WriteHTML(&page, doc.Options{Files: os.DirFS(r.project)})
	junit, junitErr := r.junit()
	files[summaryFile], files[pageFile], files[junitFile] = []byte(r.Markdown()), page.Bytes(), junit
	r.out, r.Files = dir, map[string]string{}
	for name, data := range files {
		r.Files[name] = digest(data)
	}
	list, err := json.MarshalIndent(r, "", "  ")
	if err := errors.Join(pageErr, junitErr, err); err != nil {
		return err
	}
	// The list goes first, so that the next run knows every file that this one gets to write.
	err = disk.WriteFile(filepath.Join(dir, jsonFile), append(list, '\n'))
	for name, data := range files {
		if err == nil {
			err = disk.WriteFile(filepath.Join(dir, name), data)
		}
	}
	return err
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// gather names each item's clip and tape, and reads them from the project.
func (r *Report) gather() map[string][]byte {
	files := map[string][]byte{}
	take := func(from, name string) string {
		if from == "" {
			return ""
		}
		data, err := fs.ReadFile(os.DirFS(r.project), from)
		if err != nil {
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s could not be copied: %v", from, err))
			return ""
		}
		name += path.Ext(from)
		files[name] = data
		return name
	}
	for _, p := range r.Parts {
		for i := range p.Items {
			item := &p.Items[i]
			word := notInName.ReplaceAllString(strings.ToLower(item.Name), "-")
			name := strings.TrimSuffix(fmt.Sprintf("%s-%d-%.40s", p.Name, i+1, strings.Trim(word, "-")), "-")
			item.Clip, item.Tape = take(item.clip, name), take(item.tape, name)
		}
	}
	return files
}

// removeLast removes the files that the folder's ci.json lists, unless someone has
// changed them since, and then ci.json itself.
func removeLast(dir string) error {
	var last Report
	data, err := read(filepath.Join(dir, jsonFile))
	if err != nil || json.Unmarshal(data, &last) != nil || last.Files[summaryFile] == "" {
		return nil //nolint:nilerr // there is no report of ours
	}
	var errs []error
	for name, sum := range last.Files {
		// The list is only a file, so it is not trusted with a path.
		file := filepath.Join(dir, filepath.Base(name))
		if data, err := read(file); err == nil && digest(data) == sum {
			errs = append(errs, os.Remove(file))
		}
	}
	return errors.Join(append(errs, os.Remove(filepath.Join(dir, jsonFile)))...)
}

// moveAside frees a name in the folder, and loses nothing by it.
func (r *Report) moveAside(dir, name string) error {
	taken := func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	}
	if !taken(name) {
		return nil
	}
	spare := name + ".bak"
	for i := 2; taken(spare); i++ {
		spare = fmt.Sprintf("%s.%d.bak", name, i)
	}
	r.Warnings = append(r.Warnings, fmt.Sprintf("The folder held a %s that is not as an earlier run left it. It is now %s.", name, spare))
	return os.Rename(filepath.Join(dir, name), filepath.Join(dir, spare))
}

func read(file string) ([]byte, error) {
	f, err := disk.Open(file)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(f, maxFileBytes))
	return data, errors.Join(err, f.Close())
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
