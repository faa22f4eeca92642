// Package scout is a player that needs no model and no key. It really plays:
// it tries each input, and goes back to those that bring something new on
// screen. It reports only how much the picture changed, and has no opinions.
package scout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/internal/picture"
)

// New returns the scout. Given the same pictures, it plays the same way.
func New() backend.ModelBackend { return scout{} }

type scout struct{}

func (scout) Start(ctx context.Context, _ backend.StartOptions) (backend.Conversation, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return &conversation{}, nil
}

type conversation struct {
	chooser
	// png and number are the latest picture's.
	png    []byte
	number int
	// sightings has one entry for each picture.
	sightings []sighting
	closed    bool
}

// sighting is what was measured in one picture.
type sighting struct {
	picture int
	// after is the move that led to it, and share how much of it then changed.
	after string
	share float64
	flat  bool
}

func (*conversation) Player() backend.Player {
	return backend.Player{Kind: backend.PlayerScout, Name: "scout", Backend: "scout"}
}

func (c *conversation) Close() error {
	c.closed = true
	return nil
}

func (c *conversation) Ask(ctx context.Context, m backend.Message) (backend.Reply, error) {
	switch {
	case c.closed:
		return backend.Reply{}, errors.New("the scout's conversation is closed")
	case ctx.Err() != nil:
		return backend.Reply{}, ctx.Err()
	case m.Kind == backend.AskTurn && m.Turn != nil:
		return c.turn(m)
	case m.Kind == backend.AskSaw:
		if len(m.Pictures) > 0 {
			if err := c.see(c.number+1, m.Pictures); err != nil {
				return backend.Reply{}, err
			}
		}
		return backend.Reply{Text: c.report()}, nil
	}
	return backend.Reply{}, &backend.Error{Kind: backend.ErrorRefused, Text: "the scout only plays and measures", Fix: "use a model for anything that takes judgement"}
}

func (c *conversation) turn(m backend.Message) (backend.Reply, error) {
	if len(m.Turn.Undelivered) > 0 {
		c.dropLast()
	}
	sentence := "There is no picture."
	if m.Turn.Picture > 0 {
		if err := c.see(m.Turn.Picture, m.Pictures); err != nil {
			return backend.Reply{}, err
		}
		sentence = c.sightings[len(c.sightings)-1].String()
	}
	return backend.Reply{Text: sentence + "\n" + c.next(m.Turn)}, nil
}

// see measures the numbered picture, which is the last one again if none was sent.
func (c *conversation) see(number int, pictures []backend.Picture) error {
	before := c.png
	if len(pictures) > 0 {
		c.png = pictures[0].PNG
	}
	img, err := picture.Decode(c.png)
	if err != nil {
		return fmt.Errorf("the scout cannot read picture %d: %w", number, err)
	}
	s := sighting{picture: number, flat: picture.Flat(img)}
	if before != nil {
		d, err := picture.Compare(before, c.png)
		if err != nil {
			return fmt.Errorf("the scout cannot compare picture %d: %w", number, err)
		}
		s.after, s.share = c.lastWords(), d.Share
	}
	c.number, c.sightings = number, append(c.sightings, s)
	c.learn(img)
	return nil
}

// String says what was measured, and never that the move caused it.
func (s sighting) String() string {
	text := "This is the opening screen."
	switch {
	case s.after == "":
	case s.share == 0:
		text = fmt.Sprintf("After %s, no pixel had changed.", s.after)
	case s.share < 0.001:
		text = fmt.Sprintf("After %s, under 0.1%% of the pixels had changed.", s.after)
	default:
		text = fmt.Sprintf("After %s, %.1f%% of the pixels had changed.", s.after, 100*s.share)
	}
	if s.flat {
		text += " The whole picture is one colour."
	}
	return text
}

// notable is how many of the largest changes the scout reports.
const notable = 5

// report lists the opening, the largest changes, and the first picture of one colour.
func (c *conversation) report() string {
	if len(c.sightings) == 0 {
		return "NOTHING"
	}
	later := slices.Clone(c.sightings[1:])
	slices.SortStableFunc(later, func(a, b sighting) int { return cmp.Compare(b.share, a.share) })
	shown := slices.Concat(c.sightings[:1], later[:min(len(later), notable)])
	if i := slices.IndexFunc(c.sightings, func(s sighting) bool { return s.flat }); i >= 0 {
		shown = append(shown, c.sightings[i])
	}
	slices.SortFunc(shown, func(a, b sighting) int { return cmp.Compare(a.picture, b.picture) })
	var b strings.Builder
	for _, s := range slices.Compact(shown) {
		fmt.Fprintf(&b, "SAW %d: %s\n", s.picture, s)
	}
	return b.String()
}
