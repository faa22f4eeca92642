package viewer

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester"
)

// maxEvents bounds the bytes of events that are read. The longest session writes far fewer.
const maxEvents = 64 << 20

// feed is what the live page knows of a session from the events read so far.
type feed struct {
	Session int
	Cards   []*card
	// Shown is the card of the latest picture, and Before the one ahead of it.
	Shown, Before *card
	Phase         tester.Phase
	// Turn is zero until the first has been answered.
	Turn, TurnsLeft int

	// heard is when the present wait began. In play, asking is set while it is for the model.
	heard  time.Time
	asking bool

	files  fs.FS
	offset int64
}

// card is one entry of the live page's log: a turn, or a phase before or after
// play. Only the last card ever changes.
type card struct {
	Index int
	Title string
	Turn  int
	// Picture is the one that the turn answered, or zero, and Size its size.
	Picture int
	Size    image.Point

	// Words are what it said in a turn. Answers are its replies to a question,
	// to which no honesty rule has been applied yet.
	Words, Answers []string
	Input          string
	Points         [][2]int

	Undelivered, Facts, Warnings []string
}

// read takes in the events that were written since the last call. A line
// without its end is still being written, and is left for the next.
func (f *feed) read() error {
	file, err := f.files.Open(store.EventsFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // none yet, or Hearth played the session
	} else if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read

	if err := skip(file, f.offset); err != nil {
		return err
	}
	rest := &io.LimitedReader{R: file, N: maxEvents - f.offset}
	for lines := bufio.NewReader(rest); ; {
		line, err := lines.ReadBytes('\n')
		switch {
		case errors.Is(err, io.EOF) && rest.N == 0:
			return fmt.Errorf("%s is above the limit of %d MiB, so the rest is not shown", store.EventsFile, maxEvents>>20)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		f.offset += int64(len(line))
		var e tester.Event
		if json.Unmarshal(line, &e) != nil {
			e = tester.Event{Kind: tester.EventWarning, Text: "a line of " + store.EventsFile + " cannot be read"}
		}
		f.add(e)
	}
}

func skip(file fs.File, n int64) error {
	if seeker, ok := file.(io.Seeker); ok {
		_, err := seeker.Seek(n, io.SeekStart)
		return err
	}
	_, err := io.CopyN(io.Discard, file, n)
	return err
}

func (f *feed) add(e tester.Event) {
	if e.Turn > 0 {
		f.Turn, f.TurnsLeft = e.Turn, e.TurnsLeft
	}
	// A warning, such as that a call is tried again, ends no wait.
	if e.Kind != tester.EventWarning {
		f.heard = e.Time
	}
	switch e.Kind {
	case tester.EventPhase:
		f.Phase, f.asking = e.Phase, false
		if e.Phase != tester.PhasePlaying && e.Phase != tester.PhaseSaving {
			f.next(f.Doing())
		}
	case tester.EventPicture:
		c := f.next(fmt.Sprintf("Picture %d", e.Picture))
		c.Picture, c.Size = e.Picture, f.sizeOf(e.Picture)
		f.Shown, f.Before, f.asking = c, f.Shown, true
	case tester.EventWords:
		f.asking = false
		if words := strings.TrimSpace(e.Text); e.Question == backend.AskTurn {
			c := f.turn(e.Turn)
			c.Words = append(c.Words, words)
		} else {
			f.last().Answers = append(f.last().Answers, words)
		}
	case tester.EventInput:
		c := f.turn(e.Turn)
		c.Input, c.Points = e.Text, e.Points
	case tester.EventUndelivered:
		f.last().Undelivered = append(f.last().Undelivered, e.Text)
	case tester.EventFact:
		f.last().Facts = append(f.last().Facts, e.Text)
	case tester.EventWarning:
		f.last().Warnings = append(f.last().Warnings, e.Text)
	}
}

func (f *feed) next(title string) *card {
	c := &card{Index: len(f.Cards), Title: title}
	f.Cards = append(f.Cards, c)
	return c
}

func (f *feed) last() *card {
	if len(f.Cards) == 0 {
		return f.next(f.Doing())
	}
	return f.Cards[len(f.Cards)-1]
}

// turn returns the card of a turn. Each turn gets one, even if its picture failed.
func (f *feed) turn(n int) *card {
	c := f.last()
	if c.Turn != 0 && c.Turn != n {
		c = f.next("No picture")
	}
	c.Turn = n
	return c
}

// sizeOf returns a picture's size. If the picture cannot be read, the size is zero
// and the page says so.
func (f *feed) sizeOf(picture int) image.Point {
	file, err := f.files.Open(store.FrameFile(picture))
	if err != nil {
		return image.Point{}
	}
	defer file.Close() //nolint:errcheck // it was only read

	size, err := png.DecodeConfig(file)
	if err != nil {
		return image.Point{}
	}
	return image.Pt(size.Width, size.Height)
}

// Turns is how many turns the session may now take in all.
func (f *feed) Turns() int { return f.Turn + f.TurnsLeft }

// awaited says what has to happen before the session's next event.
func (f *feed) awaited() string {
	switch f.Phase {
	case "", tester.PhaseOpening:
		return "the game and the player to start"
	case tester.PhasePlaying:
		if f.asking {
			return fmt.Sprintf("the model's answer to picture %d", f.Shown.Picture)
		}
		return "the game to play the turn"
	case tester.PhaseMeasuring:
		return "the replays"
	case tester.PhaseSaving:
		return "the note to be saved"
	}
	return "the model's answer"
}

// Doing says what the session is doing now.
func (f *feed) Doing() string {
	switch f.Phase {
	case "", tester.PhaseOpening:
		return "Opening the game"
	case tester.PhasePlaying:
		return "Playing"
	case tester.PhaseObserving:
		return "Writing down what it saw"
	case tester.PhaseMeasuring:
		return "Measuring, by replays"
	case tester.PhaseJudging:
		return "Judging the change"
	case tester.PhasePlanning:
		return "Choosing what is worth changing"
	case tester.PhaseLearning:
		return "Rewriting its memory"
	case tester.PhaseSaving:
		return "Saving its note"
	}
	return sentence(f.Phase)
}
