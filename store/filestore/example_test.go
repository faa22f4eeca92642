package filestore_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/store/filestore"
)

// A host usually hands the store to a tester.Session, which makes these calls.
func Example() {
	ctx := context.Background()
	project, err := os.MkdirTemp("", "game")
	if err != nil {
		log.Fatal(err)
	}

	s := filestore.New(project)
	session, err := s.Begin(ctx)
	if err != nil {
		log.Fatal(err)
	}
	err = errors.Join(
		session.Append(ctx, store.TranscriptFile, []byte("A title screen.\n")),
		session.Commit(ctx, []byte("{}")),
		session.Close(),
	)
	if err != nil {
		log.Fatal(err)
	}

	entries, err := s.Sessions(ctx)
	for _, e := range entries {
		fmt.Println(filepath.Base(e.Location), e.State)
	}
	if err := errors.Join(err, os.RemoveAll(project)); err != nil {
		log.Fatal(err)
	}
	// Output: 0001 finished
}

func ExampleChanges() {
	lastPlayed := time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)
	changes, err := filestore.Changes("testdata/project")(context.Background(), lastPlayed)
	if err != nil {
		log.Print(err) // the changes are whatever could be read
	}
	for _, c := range changes {
		fmt.Printf("%s: %s\n", c.Kind, c.Text)
	}
	// Output:
	// chat: The jump feels too low — can it clear the café's roof?
	// command: setComponentProperty Level 1 (property: jumpHeight, value: 4.5)
	// command: (failed, and changed nothing) deleteEntity
}
