// Package theme holds the style sheet that the HTML report and the viewer share.
package theme

import _ "embed" // for the style sheet

// CSS sets the colours and the type, and lays out a report.
//
//go:embed theme.css
var CSS string
