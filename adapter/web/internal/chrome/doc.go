// Package chrome starts headless Chromium and drives it through the DevTools
// protocol, over a pair of pipes. It opens no port, and knows nothing about
// the scripts that we run in a page.
//
//   - A [Program] is a browser on disk. [Find] finds one, or downloads one.
//   - A [Pool] starts browsers as they are needed, and keeps them for reuse.
//   - A window is the one page that a browser has open. It is costly to open,
//     so it is wiped and used again when it can be.
//   - A [Tab] is one use of a window, from [Pool.Take] until it is given back.
//
// [Do] sends a command that runs none of the page's code. [Run] sends one that
// does, and tells a page that hangs from a page that is only slow. [On]
// handles an event.
package chrome
