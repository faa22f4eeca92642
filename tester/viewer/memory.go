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
	// Text is in the box. Stored is the memory that saving it would replace.
	Text, Stored    string
	Saved, Conflict bool
	Problem         error
}

// Version stands for the stored memory in the form. The text itself would not
// survive the trip: a browser rewrites its line ends.
func (p memoryPage) Version() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(p.Stored))) }

// Target is the project that the text is for, also if that could not be opened.
func (p memoryPage) Target() string { return cmp.Or(p.Key(), p.form.Get("project")) }

func (p memoryPage) serve(status int) error {
	p.Tab, p.Title = "memory", "Memory"
	return p.show(status, "memory", p)
}

func showMemory(v *visit) error {
	if err := v.open(); err != nil {
		return err
	}
	// A memory that cannot be read gets no box, which would offer to replace it.
	memory, err := v.Project.Store.Memory(v.ctx())
	if err != nil {
		return err
	}
	return memoryPage{visit: v, Text: memory, Stored: memory, Saved: v.form.Has("saved")}.serve(http.StatusOK)
}

// saveMemory answers every failure with what was typed still in its box.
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
	if p.Stored, err = sessions.Memory(p.ctx()); err != nil || p.Stored == p.Text {
		return err
	}
	if p.Version() != p.form.Get("version") {
		return store.ErrConflict
	}
	if err = sessions.SetMemory(p.ctx(), p.Stored, p.Text); !errors.Is(err, store.ErrConflict) {
		return err
	}
	if p.Stored, err = sessions.Memory(p.ctx()); err != nil {
		return err
	}
	return store.ErrConflict
}
