package viewer_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"

	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/backend/scout"
	"github.com/playwitness/playwitness/store/memstore"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/sweep"
	"github.com/playwitness/playwitness/tester/viewer"
)

func Example() {
	sessions := memstore.New()
	project := viewer.Project{
		Name:  "Squares",
		Store: sessions,
		Play: func(_ context.Context, req viewer.PlayRequest) (*tester.Session, io.Closer, error) {
			return tester.New(&adaptertest.Fake{}, scout.New(), sessions, tester.Options{Change: req.Change}), nil, nil
		},
	}
	pages := viewer.New(func(context.Context) ([]viewer.Project, error) {
		return []viewer.Project{project}, nil
	}, viewer.Options{})

	mux := http.NewServeMux()
	mux.Handle("/tester/", pages)
	server := httptest.NewServer(mux)
	defer server.Close()

	// A user would open server.URL + "/tester/?token=" + pages.Token(), and press Play.
	res, err := server.Client().PostForm(server.URL+"/tester/play", url.Values{"token": {pages.Token()}})
	if err != nil {
		log.Panic(err)
	}
	_ = res.Body.Close()

	if err := pages.Shutdown(context.Background()); err != nil {
		log.Panic(err)
	}
	entries, err := sessions.Sessions(context.Background())
	fmt.Println(entries[0].State, err)
	// Output: finished <nil>
}

// A host decides what each button does. This one can sweep, and nothing else.
func ExampleTask() {
	const dir = "path/to/project"
	project := viewer.Project{
		Name: "Squares", Store: memstore.New(), Dir: dir,
		Do: func(ctx context.Context, task viewer.Task) (viewer.TaskResult, error) {
			if task.Kind != viewer.TaskSweep {
				return viewer.TaskResult{}, errors.New("only a sweep can be run here")
			}
			r, err := sweep.Run(ctx, &adaptertest.Fake{}, sweep.Options{Project: dir, Clips: true, Progress: task.Progress})
			if err != nil {
				return viewer.TaskResult{}, err
			}
			return viewer.TaskResult{Folder: r.Dir}, nil
		},
	}
	http.Handle("/tester/", viewer.New(func(context.Context) ([]viewer.Project, error) {
		return []viewer.Project{project}, nil
	}, viewer.Options{}))
}
