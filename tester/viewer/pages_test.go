package viewer_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/viewer"
)

func TestThePlanArrivesUntickedWithBugsFirst(t *testing.T) {
	t.Parallel()
	page := newStudio(t).played().get("report?session=1&token=" + token)
	assert.Equal(t, []string{"s1-p1", "s1-p2", "s1-p0"}, page.all(`type="checkbox" name="item" value="([^"]+)"`))
	assert.NotContains(t, page.body, "checked")
	assert.Regexp(t, `value="s1-p1"[^\n]*`+honesty.PlacedCaveat, page.text)
	assert.NotContains(t, page.text, "A dragon", "a claim on a picture that was not taken")
}

func TestStartWorkHandsOverOnlyWhatWasTicked(t *testing.T) {
	t.Parallel()
	handed := make(chan viewer.Work, 10)
	s := newStudio(t, func(s *studio) {
		s.projects[0].Handoff = func(_ context.Context, work viewer.Work) (string, error) {
			if handed <- work; len(work.Items) > 1 {
				return "it printed this", errors.New("the agent is away")
			}
			return "ticket 7 " + hostile, nil
		}
	}).played()
	assert.Contains(t, s.post("handoff", "session", "1").text, "Nothing was ticked")
	assert.Equal(t, http.StatusBadRequest, s.post("handoff", "session", "1", "item", "s1-p1", "item", "s2-p0").status)
	assert.Empty(t, handed)

	page := s.post("handoff", "session", "1", "item", "s1-p1")
	assert.Contains(t, page.text, "Handed over.")
	assert.Contains(t, page.body, "ticket 7 &lt;/textarea")
	work := <-handed
	want, err := s.finished().Handoff("s1-p1")
	require.NoError(t, err)
	assert.Equal(t, viewer.Work{Session: 1, Items: s.finished().Plan[:1], Message: want}, work)
	s.get(page.url.String())
	assert.Empty(t, handed, "a reload started the work again")

	page = s.post("handoff", "session", "1", "item", "s1-p1", "item", "s1-p0")
	for _, want := range []string{"The hand-off failed.", "The agent is away", "it printed this", "Add a title."} {
		assert.Contains(t, page.text, want)
	}
}

func TestALongHandoffOutlivesItsRequestAndStartsOnce(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	release := make(chan struct{})
	s := newStudio(t, func(s *studio) {
		s.projects[0].Handoff = func(ctx context.Context, _ viewer.Work) (string, error) {
			calls.Add(1)
			select {
			case <-release:
			case <-ctx.Done():
			}
			return "", ctx.Err()
		}
	}).played()
	first := s.post("handoff", "session", "1", "item", "s1-p0")
	assert.Contains(t, first.text, "has not finished yet")
	assert.Equal(t, first.url, s.post("handoff", "session", "1", "item", "s1-p0").url)
	close(release)
	require.NoError(t, s.viewer.Shutdown(t.Context()))
	assert.Contains(t, s.get(first.url.String()).text, "Handed over.")
	assert.EqualValues(t, 1, calls.Load())
}

func TestWithNoHostTheMessageIsToCopy(t *testing.T) {
	t.Parallel()
	s := newStudio(t).played()
	want, err := s.finished().Handoff("s1-p2")
	require.NoError(t, err)
	page := s.post("handoff", "session", "1", "item", "s1-p2")
	assert.Equal(t, []string{want}, page.all(`(?s)<pre id="message"[^>]*>(.*?)</pre>`))
	assert.NotContains(t, page.text, "Add a title")
}

func (r response) version() string { return r.all(`name="version" value="(\w+)"`)[0] }

func (r response) box() string { return r.all(`(?s)<textarea[^>]*>\n(.*?)</textarea>`)[0] }

func (s *studio) memory() string {
	memory, err := s.store().Memory(s.t.Context())
	require.NoError(s.t, err)
	return memory
}

func TestMemoryIsSavedAsTyped(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	page := s.post("memory", "version", s.get("memory").version(), "memory", "\r\n# Größe\r\n"+hostile+"\r\n")
	assert.Contains(t, page.text, "Saved.")
	assert.Equal(t, "\n# Größe\n"+hostile+"\n", s.memory())
	assert.Equal(t, s.memory(), page.box())
	assert.Equal(t, http.StatusBadRequest, s.post("memory", "version", page.version()).status)
	assert.NotEmpty(t, s.memory(), "a form without the field emptied it")
}

func TestAConflictLosesNeitherText(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	opened := s.get("memory").version()
	require.NoError(t, s.store().SetMemory(t.Context(), "", "the tester's"))
	page := s.post("memory", "version", opened, "memory", "mine")
	assert.Equal(t, http.StatusConflict, page.status)
	assert.Equal(t, "mine", page.box())
	assert.Contains(t, page.text, "the tester's</pre>")
	assert.Equal(t, "the tester's", s.memory())

	s.post("memory", "version", page.version(), "memory", "both")
	assert.Equal(t, "both", s.memory())
}

// overtaken has the memory rewritten between the viewer's look and its save.
type overtaken struct{ store.SessionStore }

func (o overtaken) SetMemory(ctx context.Context, old, next string) error {
	return errors.Join(o.SessionStore.SetMemory(ctx, old, "just now"), o.SessionStore.SetMemory(ctx, old, next))
}

func TestAConflictAtTheLastMoment(t *testing.T) {
	t.Parallel()
	s := newStudio(t, func(s *studio) { s.projects[0].Store = overtaken{s.store()} })
	page := s.post("memory", "version", s.get("memory").version(), "memory", "mine")
	assert.Equal(t, "mine", page.box())
	assert.Contains(t, page.text, "just now</pre>")
}

func TestAMemoryThatCannotBeSavedOrRead(t *testing.T) {
	t.Parallel()
	s := newStudio(t).played()
	long := strings.Repeat("x", 1<<20+1)
	page := s.post("memory", "version", s.get("memory").version(), "memory", long)
	assert.True(t, strings.Contains(page.text, "larger than the limit") && strings.Contains(page.body, long), "the cause, and the text")

	require.NoError(t, os.WriteFile(filepath.Join(s.dir, ".hearth", "tester", "memory.md"), []byte("caf\xe9"), 0o600))
	page = s.get("memory?token=" + token)
	assert.Contains(t, page.text, "save it as UTF-8")
	assert.NotContains(t, page.body, "<textarea")
}

func TestAPageOfAnotherProjectChangesOnlyThatProject(t *testing.T) {
	t.Parallel()
	other := newStudio(t)
	s := newStudio(t, func(s *studio) {
		s.projects = append(s.projects, viewer.Project{Name: "Squares", Location: other.dir, Store: other.store()})
	})
	live := s.get(s.get("history?token=" + token).all(`<a href="([^"]+)" title=`)[1])
	assert.Contains(t, live.text, "can only be watched")
	key := live.url.Query().Get("project")
	assert.Equal(t, http.StatusConflict, s.post("play", "project", key).status)
	s.post("memory", "project", key, "version", s.get("memory?project="+key).version(), "memory", "theirs")
	assert.Equal(t, []string{"", "theirs"}, []string{s.memory(), other.memory()})
	assert.Zero(t, s.plays.Load())
}
