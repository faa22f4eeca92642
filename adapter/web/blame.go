package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web/internal/site"
)

// maxUnreached bounds the scripts that are remembered as out of reach.
const maxUnreached = 1000

// wants are what a run has had to do without, which explains some of its errors.
type wants struct {
	// unreached are other people's scripts that were out of reach.
	unreached []string
	// withheld is the first of the game's own scripts that we did not serve.
	withheld string
	// keptFrom says whether an image or a sound was out of reach. One that is
	// missing through the game's own fault makes it false for good.
	keptFrom map[adapter.Resource]bool
	// cutShort is set if the lack of a script stopped the game's start partway.
	cutShort bool
	booted   bool
}

var (
	undefinedName = regexp.MustCompile(`ReferenceError: (\S+) is not defined`)
	// neverSet matches the errors of using what the rest of a script would have set.
	neverSet     = regexp.MustCompile(`^ReferenceError|^TypeError: .*(undefined|is not a (function|constructor))`)
	fetchFailure = regexp.MustCompile(`Failed to fetch|Failed to load 'http|Network Error|^Event$`)
	notJSON      = regexp.MustCompile(`^SyntaxError: .*JSON`)
	brokenImage  = regexp.MustCompile(`in the 'broken' state|source image (cannot|could not) be decoded`)
	brokenSound  = regexp.MustCompile(`no supported source|Unable to decode audio data`)
	// tracker matches scripts that no game needs, and the names that they define.
	tracker = regexp.MustCompile(`(?i)analytics|googletag|gtag|googlesyndication|doubleclick|adsbygoogle|facebook|twitter|plausible|` +
		`statcounter|cloudflareinsights|addthis|disqus|^(_gaq?|ga|fbq|FB|twttr|dataLayer)$`)
)

// outOfReach reports whether we stopped a load, or someone else's server failed
// it. A file that is not on that server is a wrong URL, and so the game's.
func outOfReach(in adapter.Incident) bool {
	return in.Kind == adapter.IncidentBlocked || in.Kind == adapter.IncidentFailedLoad && in.Foreign && in.Status != http.StatusNotFound
}

func (w *wants) note(in adapter.Incident) {
	switch in.Resource {
	case adapter.ResourceScript:
		if outOfReach(in) && !in.Foreign {
			w.withheld = cmp.Or(w.withheld, in.Source)
		} else if outOfReach(in) && len(w.unreached) < maxUnreached {
			w.unreached = append(w.unreached, in.Source)
		}
	case adapter.ResourceImage, adapter.ResourceSound:
		if kept, known := w.keptFrom[in.Resource]; (kept || !known) && (!in.Foreign || !tracker.MatchString(in.Source)) {
			w.keptFrom[in.Resource] = outOfReach(in)
		}
	}
}

// excused reports whether an error follows from something being out of reach,
// as when an engine's script on a CDN did not load.
func (c *incidents) excused(text string) (excused bool) {
	switch {
	case fetchFailure.MatchString(text):
		_, excused = c.find(func(in adapter.Incident) bool {
			return outOfReach(in) && (in.Foreign || in.Status != 0)
		})
	case notJSON.MatchString(text): // it has read an error page
		_, excused = c.find(func(in adapter.Incident) bool { return outOfReach(in) && in.Status != 0 })
	default:
		c.mu.Lock()
		defer c.mu.Unlock()
		excused = c.wants.explain(text)
	}
	return excused
}

func (w *wants) explain(text string) bool {
	if m := undefinedName.FindStringSubmatch(text); m != nil {
		if i := slices.IndexFunc(w.unreached, func(script string) bool { return defines(script, m[1], w.booted) }); i >= 0 {
			w.cutShort = w.cutShort || !w.booted && !tracker.MatchString(w.unreached[i])
			return true
		}
	}
	return w.cutShort && neverSet.MatchString(text) ||
		w.keptFrom[adapter.ResourceImage] && brokenImage.MatchString(text) ||
		w.keptFrom[adapter.ResourceSound] && brokenSound.MatchString(text)
}

// defines guesses whether a script would have defined a global.
func defines(script, name string, booted bool) bool {
	if tracker.MatchString(script) {
		return tracker.MatchString(name)
	}
	return !booted || len(name) > 1 && strings.Contains(strings.ToLower(script), strings.ToLower(name)) || name == "$"
}

// endBoot fails if the game did not start for want of a script that we kept
// from it, or that is someone else's and out of reach.
func (c *incidents) endBoot(booted extent) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	w := &c.wants
	w.booted = true
	if w.withheld != "" {
		return fmt.Errorf("%w that can be served at %s: it needs %s. %s", ErrNoGame, c.site.Location, w.withheld, site.WithheldAdvice)
	}
	i := slices.IndexFunc(w.unreached, func(script string) bool { return !tracker.MatchString(script) })
	if i >= 0 && !booted.Looping && (w.cutShort || !booted.Text) {
		return fmt.Errorf("the game cannot start without %s, which could not be fetched from here. That is not the game's fault: "+
			"allow the network, or serve a copy with the game", w.unreached[i])
	}
	return nil
}

// explainBoot adds to a fault at load what came before it, since no step will
// report that. A page that hangs may be waiting for a script that was out of reach.
func (c *incidents) explainBoot(err error) error {
	fault, ok := errors.AsType[*adapter.Fault](err)
	if !ok {
		return err
	}
	if excuse := c.endBoot(extent{}); excuse != nil && fault.Kind == adapter.FaultHang {
		return fmt.Errorf("it hung while it loaded, so it seems that %w", excuse)
	}
	cause, found := c.find(func(in adapter.Incident) bool {
		return !in.Foreign && (in.Kind == adapter.IncidentError || in.Resource == adapter.ResourceScript)
	})
	if found && cause.Kind == adapter.IncidentError {
		fault.Text += fmt.Sprintf(", after an uncaught error at %s: %s", cmp.Or(cause.Source, "an unknown place"), cause.Text)
	} else if found {
		fault.Text += ", after " + cause.Text
	}
	return err
}
