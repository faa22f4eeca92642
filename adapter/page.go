package adapter

// Page is the document of a game that has one, as [SensePage] sees it.
type Page struct {
	URL string
	// Elements are the visible elements that can be used or named: controls,
	// those with a role or a test id, and those with text of their own.
	Elements []Element
	// Requests are those that the game's scripts and forms have made since
	// the last step that sensed the page.
	Requests []Request
	// Rejected are the fields whose validation has silently stopped a form
	// from being sent, since the last step that sensed the page.
	Rejected []Rejection
}

// Element is one visible element of a [Page].
type Element struct {
	// Ref names the element in an [Input]. It is the same in every run in
	// which the document is the same.
	Ref string
	Tag string
	// Role and Name are the element's accessible role and name.
	Role, Name string
	// Label is a field's label.
	Label       string
	TestID      string
	Placeholder string
	// Field is a field's name attribute.
	Field string
	Text  string
	Value string

	// Interactive is set if the element takes clicks or typing.
	Interactive bool
	Disabled    bool
	// X and Y are a point on the element, in the picture's pixels.
	X, Y int
	// Reachable is set if a click at X, Y lands on the element: the point is
	// in the picture, and nothing covers it.
	Reachable bool
}

// Request is a request that the game made.
type Request struct {
	Method string
	URL    string
	// Header has lower-case names.
	Header map[string]string
	Body   string
}

// Rejection is a field that stopped its form from being sent.
type Rejection struct {
	// Ref is the field's [Element.Ref].
	Ref string
	// Message is the browser's reason.
	Message string
}
