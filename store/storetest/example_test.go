package storetest_test

import (
	"context"
	"fmt"
	"io/fs"
	"testing/fstest"

	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/store/memstore"
	"github.com/playwitness/playwitness/store/storetest"
)

// lenient passes a session that does not exist off as one with no files.
type lenient struct{ store.SessionStore }

func (s lenient) Files(ctx context.Context, id int) (fs.FS, error) {
	if files, err := s.SessionStore.Files(ctx, id); err == nil {
		return files, nil
	}
	return fstest.MapFS{}, nil
}

func ExampleCheck() {
	err := storetest.Check(context.Background(), func() store.SessionStore {
		return lenient{memstore.New()}
	})
	fmt.Println(err)
	// Output:
	// rule "unknown-session" (an unknown id is fs.ErrNotExist) is broken: Files of an unknown session returned <nil>, not "file does not exist"
}
