package kept

import (
	"net/url"
	"path/filepath"
)

// GameName returns what to call a game in a report that is read away from its
// project. A location such as "." or "dist" says little alone, so the name of the
// project's folder leads, if that is known. An address loses the parts that may
// hold a password or a token.
func GameName(location, project string) string {
	if u, err := url.Parse(location); err == nil && u.Host != "" {
		location = (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
	}
	if project == "" {
		return location
	}
	if abs, err := filepath.Abs(project); err == nil {
		project = abs
	}
	if location == "" || location == "." {
		return filepath.Base(project)
	}
	return filepath.Base(project) + " (" + location + ")"
}
