package adapter_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/playwitness/playwitness/adapter"
)

// Users compare these with == and key maps by them, so a new field must allow that.
func TestValuesStayComparable(t *testing.T) {
	for _, value := range []any{
		adapter.Action{}, adapter.Axis{}, adapter.Element{}, adapter.Fault{}, adapter.Incident{}, adapter.Input{},
		adapter.Alive{}, adapter.Machine{}, adapter.Sound{},
		adapter.Mark{}, adapter.Rejection{}, adapter.Size{}, adapter.State{}, adapter.Traits{}, adapter.Undelivered{},
	} {
		assert.True(t, reflect.TypeOf(value).Comparable(), "%T", value)
	}
}
