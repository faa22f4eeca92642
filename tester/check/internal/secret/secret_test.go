package secret_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/check/internal/secret"
)

func TestATapeKeepsNoSecretInItsStorage(t *testing.T) {
	stored := func() adapter.Storage {
		return adapter.Storage{
			Local:     map[string]string{"level": "3", "authToken": "abc", "login": `{"pw": "hunter22"}`},
			Cookies:   []string{"sid=123; HttpOnly"},
			Databases: []byte(`["hunter22"]`),
		}
	}
	tape := adapter.Tape{Open: adapter.OpenOptions{Storage: stored()}}
	assert.Equal(t, adapter.Storage{
		Local:   map[string]string{"level": "3", "authToken": "[secret]", "login": `{"pw": "${password}"}`},
		Cookies: []string{"sid=[secret]"},
	}, secret.NewSet(map[string]string{"password": "hunter22"}).MaskTape(tape).Open.Storage)
	assert.Equal(t, stored(), tape.Open.Storage, "the run's own tape stays as it is")
}
