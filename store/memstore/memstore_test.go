package memstore_test

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/store/memstore"
	"github.com/playwitness/playwitness/store/storetest"
)

func TestConformance(t *testing.T) {
	storetest.Run(t, func() store.SessionStore { return memstore.New() })
}

func TestNamesThatADiskWouldRefuseAreRefused(t *testing.T) {
	r, err := memstore.New().Begin(t.Context())
	require.NoError(t, err)
	for _, name := range []string{"", ".", "../x", "/x", store.NoteFile} {
		assert.ErrorIs(t, r.Put(t.Context(), name, nil), fs.ErrInvalid, name)
		assert.ErrorIs(t, r.Append(t.Context(), name, nil), fs.ErrInvalid, name)
	}
}

func Example() {
	ctx := context.Background()
	s := memstore.New()
	session, err := s.Begin(ctx)
	if err != nil {
		log.Fatal(err)
	}
	_, err = s.Begin(ctx)
	fmt.Println(err)

	if err := session.Close(); err != nil { // without a note
		log.Fatal(err)
	}
	fmt.Println(s.Sessions(ctx))
	// Output:
	// a session is already playing in this project
	// [{1 memory:0001 interrupted}] <nil>
}
