package viewer

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"

	"github.com/playwitness/playwitness/store"
)

type memoryPage struct {
	*visit
	// Text is what the edit box shows. Stored is the memory that saving would replace.
	Text, Stored    string
	Saved, Conflict bool
	Problem         error
}

// Version identifies the stored memory in the form, so that a save can tell whether
// it has changed since. The text itself would not do: a browser rewrites its line ends.
func (p memoryPage) Version() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(p.Stored))) }

// Target names the project that the text is for, even if the project could not be opened.
func (p memoryPage) Target() string { return cmp.Or(p.Key(), p.form.Get("project")) }

func (p memoryPage) serve(status int) error {
	p.Tab, p.Title, p.here = "memory", "Memory", place{page: "memory"}
	return p.show(status, "memory", p)
}

func showMemory(v *visit) error {
	if err := v.open(); err != nil {
		return err
	}
	// If the memory cannot be read, there is no edit box: saving would overwrite it.
	memory, err := v.Project.Store.Memory(v.ctx())
	if err != nil {
		return err
	}
	return memoryPage{visit: v, Text: memory, Stored: memory, Saved: v.form.Has("saved")}.serve(http.StatusOK)
}

// saveMemory saves the form. After any failure, what was typed is still in the box.
func saveMemory(v *visit) error {
	if !v.form.Has("memory") {
		return refuse(http.StatusBadRequest, "the form has no memory in it, so nothing was saved")
	}
	page := memoryPage{visit: v, Text: v.typed("memory")}
	err := v.open()
	if err == nil {
		err = page.save()
	}
	if err == nil {
		redirect(v.w, v.Link("memory", "saved", 1))
		return nil
	}
	page.Problem, page.Conflict = err, errors.Is(err, store.ErrConflict)
	return page.serve(statusOf(err))
}

func (p *memoryPage) save() (err error) {
	sessions := p.Project.Store
	p.Stored, err = sessions.Memory(p.ctx())
	if err != nil || p.Stored == p.Text {
		return err
	}
	if p.Version() != p.form.Get("version") {
		return store.ErrConflict
	}
	err = sessions.SetMemory(p.ctx(), p.Stored, p.Text)
	if !errors.Is(err, store.ErrConflict) {
		return err
	}
	p.Stored, err = sessions.Memory(p.ctx())
	if err != nil {
		return err
	}
	return store.ErrConflict
}
