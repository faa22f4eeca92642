package condition

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/playwitness/playwitness/adapter"
)

func TestSignedOutKeepsTheSaveAndNoCredential(t *testing.T) {
	save := adapter.Storage{
		Local:     map[string]string{"save": `{"level":3,"tokens":5,"secrets":"cave"}`, "tokens": "12", "encoded": "eyJsZXZlbCI6MywiZ29sZCI6MTJ9"},
		Cookies:   []string{"best=120; Path=/"},
		Databases: []byte(`[{"name":"game","records":[["slot",{"level":3}]]}]`),
	}
	got, leftOut := SignedOut(save)
	assert.Equal(t, save, got)
	assert.Zero(t, leftOut)

	signedIn := adapter.Storage{
		Local: map[string]string{
			"auth_token": "0123456789abcdef0123",
			"user":       `{"name":"Robin","accessToken":"0123456789abcdef0123"}`,
			"login":      `{"password":"otter"}`,
			"me":         "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln",
		},
		Cookies:   append([]string{"u=7; Path=/; HttpOnly", "connect.sid=s%3A0123456789abcdef; Path=/"}, save.Cookies...),
		Databases: []byte(`[{"name":"auth","records":[["user",{"refreshToken":"0123456789abcdef0123"}]]}]`),
	}
	maps.Copy(signedIn.Local, save.Local)
	got, leftOut = SignedOut(signedIn)
	assert.Equal(t, adapter.Storage{Local: save.Local, Cookies: save.Cookies}, got)
	assert.Equal(t, 7, leftOut)
	assert.Len(t, signedIn.Local, 7, "the caller's storage stays as it was")
}
