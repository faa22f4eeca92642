package adapter

import "image"

// Page is the document of a game that has one, as [SensePage] sees it.
type Page struct {
	URL string
	// Elements are the visible elements that can be used or named: controls,
	// those with a role or a test id, and those with text of their own.
	Elements []Element
	// Requests are those that the game's scripts and forms have made since
	// the last step that sensed the page.
	Requests []Request
	// Pending are the requests that still have no answer.
	Pending []Request
	// Rejected are the fields whose validation has silently stopped a form
	// from being sent, since the last step that sensed the page.
	Rejected []Rejection
	// IgnoresPointer is set if no script has listened for the pointer so far.
	// Links and form controls work all the same.
	IgnoresPointer bool
	// Unsendable names the inputs that the page may need and this run's machine
	// lacks, such as "touches" on a desktop. A game that seems stuck may only be
	// waiting for one.
	Unsendable []string
}

// Element is one visible element of a [Page].
type Element struct {
	// Ref names the element in an [Input]. It is the same in every run in
	// which the document is the same.
	Ref string
	// Parent is the Ref of the nearest of the Elements that holds this one.
	Parent string
	Tag    string
	// Role and Name are the element's accessible role and name.
	Role, Name string
	// Label is a field's label, or any element's aria-label.
	Label       string
	TestID      string
	Placeholder string
	// Field is a field's name attribute.
	Field string
	// Type is set for a field: an input's type, "select", "textarea" or "editable".
	Type string
	// Text is all the visible text inside the element.
	Text string
	// Value is what a field shows: its text, the chosen option, or "true" or
	// "false" for one that is ticked.
	Value string

	// Interactive is set if the element takes clicks or typing.
	Interactive bool
	Disabled    bool
	// Box bounds the element, in the picture's pixels.
	Box image.Rectangle
	// X and Y are a point on the element, in the picture's pixels.
	X, Y int
	// Reachable is set if a click at X, Y lands on the element: the point is
	// in the picture, and nothing covers it.
	Reachable bool
	// Cover describes what takes the click instead, if X, Y is in the picture.
	Cover string
}

// Request is a request that the game made.
type Request struct {
	Method string
	URL    string
	// Header has lower-case names.
	Header map[string]string
	Body   string
	// BodyUnread is set if it has a body that could not be read.
	BodyUnread bool
}

// Rejection is a field that stopped its form from being sent.
type Rejection struct {
	// Ref is the field's [Element.Ref].
	Ref string
	// Message is the browser's reason.
	Message string
}
