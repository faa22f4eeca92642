package web

import (
	"context"
	"errors"

	"github.com/playwitness/playwitness/adapter/web/internal/site"
)

// Installation is what an [Adapter] runs on.
type Installation struct {
	// Browser is the browser's path, and Version what it says of itself.
	Browser, Version string
	// Driver is the folder of Playwright's driver, which downloads a browser
	// where none is installed. It is empty if the driver could not be installed.
	Driver string
	// Sandboxed is set if the browser runs in its sandbox. It cannot for root,
	// nor where the kernel refuses user namespaces, as in most containers.
	Sandboxed bool
}

// Install does one-time work ahead of the first Open: it installs Playwright's
// driver, and finds a browser or downloads one. It then starts the browser, to
// show that it works. Beside an error, which names the fix, the result holds
// whatever is ready. Several processes may call it at once.
//
// An installed browser needs no driver. If only the driver fails to install,
// Options.Progress is told why, and there is no error.
func Install(ctx context.Context, opts Options) (found Installation, err error) {
	opts = opts.withDefaults()
	found.Driver, err = opts.driver().Install(ctx)
	if err != nil {
		opts.Progress("Could not " + err.Error() + ". It is needed only where no browser is installed.")
	}
	s, err := startShared(ctx, new(site.Site), opts)
	if err != nil {
		return found, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	found.Browser = s.program.Name()
	t, err := s.browsers.Take(ctx)
	if err != nil {
		return found, err
	}
	found.Version, found.Sandboxed = t.Version(), s.browsers.Sandboxed()
	return found, nil
}
