package viewer_test

import (
	"context"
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
