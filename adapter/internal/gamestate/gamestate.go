// Package gamestate reads a game's schemaless JSON state as named values.
package gamestate

import "strconv"

// Flatten names every number and string in state, a value decoded from JSON,
// by its path joined with dots, as adapter.World's Stats and Labels are named.
func Flatten(state any) (stats map[string]float64, labels map[string]string) {
	stats, labels = map[string]float64{}, map[string]string{}
	var walk func(path string, v any)
	child := func(path, name string, v any) {
		if path != "" {
			name = path + "." + name
		}
		walk(name, v)
	}
	walk = func(path string, v any) {
		switch v := v.(type) {
		case float64:
			stats[path] = v
		case bool:
			stats[path] = 0
			if v {
				stats[path] = 1
			}
		case string:
			labels[path] = v
		case []any:
			for i, item := range v {
				child(path, strconv.Itoa(i), item)
			}
		case map[string]any:
			for name, item := range v {
				child(path, name, item)
			}
		}
	}
	walk("", state)
	return stats, labels
}
