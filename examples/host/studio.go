package main

import (
	"context"
	"errors"
	"io"
	"log"
	"path/filepath"
	"sync"

	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/store/filestore"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/report"
	"github.com/playwitness/playwitness/tester/viewer"
)

// studio is the host. Each folder is a project, with its game in it.
type studio struct {
	folders []string
	// model serves all the sessions: its conversations are independent.
	model   backend.ModelBackend
	browser string
	log     *log.Logger
}

// session makes a session, for the host's own use and for the Play button.
func (s *studio) session(folder, change string) (*tester.Session, io.Closer, error) {
	game, err := web.New(folder, web.Options{BrowserPath: s.browser})
	if err != nil {
		return nil, nil, err
	}
	return tester.New(game, s.model, filestore.New(folder), tester.Options{
		Change:  change,
		Changes: filestore.Changes(folder),
		OnEvent: func(e tester.Event) {
			if e.Kind == tester.EventInput || e.Kind == tester.EventFact {
				// The text may be a game's or a model's, so it is quoted.
				s.log.Printf("%s, picture %d: %s %q", filepath.Base(folder), e.Picture, e.Kind, e.Text)
			}
		},
	}), game, nil
}

// playAll plays every project at once. One that fails does not end the others.
func (s *studio) playAll(stop context.Context) error {
	errs := make([]error, len(s.folders))
	var sessions sync.WaitGroup
	for i, folder := range s.folders {
		sessions.Go(func() { errs[i] = s.play(stop, folder) })
	}
	sessions.Wait()
	return errors.Join(errs...)
}

func (s *studio) play(stop context.Context, folder string) error {
	session, game, err := s.session(folder, "")
	if err != nil {
		return err
	}
	// After Stop the tester is still asked what it saw. Cancelling would skip that.
	defer context.AfterFunc(stop, session.Stop)()
	_, err = session.Run(context.WithoutCancel(stop))
	return errors.Join(err, game.Close())
}

func (s *studio) printHistory(ctx context.Context) error {
	var histories [][]report.Row
	for _, folder := range s.folders {
		rows, err := report.History(ctx, filestore.New(folder))
		if err != nil {
			return err
		}
		for i := range rows {
			rows[i].Project = filepath.Base(folder)
		}
		histories = append(histories, rows)
	}
	for _, row := range report.Interleave(histories...) {
		s.log.Printf("%s, session %d (%s): %s", row.Project, row.Session, row.Stopped, row.Summary)
	}
	return nil
}

func (s *studio) viewer() *viewer.Viewer {
	var projects []viewer.Project
	for _, folder := range s.folders {
		projects = append(projects, viewer.Project{
			Name: filepath.Base(folder), Location: folder, Store: filestore.New(folder),
			Play: func(_ context.Context, req viewer.PlayRequest) (*tester.Session, io.Closer, error) {
				return s.session(folder, req.Change)
			},
			// A real host would open a conversation with its agent here.
			Handoff: func(_ context.Context, work viewer.Work) (string, error) {
				s.log.Printf("Work for %s:\n%s", filepath.Base(folder), work.Message)
				return "The host printed it.", nil
			},
		})
	}
	return viewer.New(func(context.Context) ([]viewer.Project, error) { return projects, nil }, viewer.Options{})
}
