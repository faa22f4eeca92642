package kept

import (
	"path"
	"path/filepath"
	"strings"
)

// GameName returns what to call a game in a report that is read away from its
// project. A location within the project, such as "." or "dist", says little
// alone, so it gets the name of the project's folder, if that is known.
func GameName(location, project string) string {
	if project == "" || strings.Contains(location, "://") || filepath.IsAbs(location) {
		return location
	}
	if abs, err := filepath.Abs(project); err == nil {
		project = abs
	}
	return path.Join(filepath.Base(project), filepath.ToSlash(location))
}
