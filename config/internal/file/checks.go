package file

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/tester/check"
)

func (d *decoder) checks(n *node) ([]check.Check, error) {
	if n.kind != list {
		return nil, d.errorf(n, "checks takes a list, each starting with - name:")
	}
	checks := make([]check.Check, len(n.items))
	for i, item := range n.items {
		var err error
		checks[i], err = d.check(item, fmt.Sprintf("check %d", i+1))
		if err != nil {
			return nil, err
		}
	}
	return checks, nil
}

func (d *decoder) check(n *node, defaultName string) (check.Check, error) {
	var c struct {
		Name        string
		Steps       *node
		Fresh       *bool
		Storage     *node
		StorageFrom string `yaml:"storage_from"`
	}
	if err := d.decode(n, &c); err != nil {
		return check.Check{}, err
	}
	steps, stepsErr := d.steps(c.Steps)
	storage, storageErr := d.storage(c.Storage)
	read := check.Check{Name: cmp.Or(c.Name, defaultName), Steps: steps, Fresh: c.Fresh != nil && *c.Fresh, Storage: storage, StorageFrom: c.StorageFrom}
	// With no value, these would leave the check to run on empty storage.
	empty := slices.IndexFunc(n.entries, func(e entry) bool {
		return strings.HasPrefix(fold(e.key.text), "storage") && e.value.kind <= scalar && e.value.text == ""
	})
	switch err := cmp.Or(stepsErr, storageErr); {
	case err != nil:
		return read, err
	case empty >= 0:
		return read, d.noValue(n.entries[empty])
	case len(steps) == 0:
		return read, d.errorf(n, "this check has no steps: add some, or remove it")
	}
	_, startsWithRoute := steps[0].(check.Route)
	if c.Fresh != nil && !*c.Fresh && (c.Storage != nil || c.StorageFrom != "" || startsWithRoute) {
		return read, d.errorf(n.get("fresh"), "a check that has storage or a route starts the game anew, so it cannot have fresh: false")
	}
	// Without its variables the check is incomplete, and is never run.
	if err := read.Validate(); err != nil && d.undefined == nil {
		return read, d.errorf(n, "%v", err)
	}
	return read, nil
}

// storage reads what a game finds stored. A value has to be text, since a game
// stores text, and JSON that is not quoted would lose its spelling in YAML.
func (d *decoder) storage(n *node) (stored map[string]string, err error) {
	if n == nil {
		return nil, nil
	}
	for _, e := range n.entries {
		if e.value.kind > scalar {
			return nil, d.errorf(e.value, `storage holds text, so put single quotes around the JSON, as in {save: '{"level": 3}'}`)
		}
	}
	err = d.store(n, reflect.ValueOf(&stored).Elem(), "storage")
	return stored, err
}
