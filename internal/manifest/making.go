package manifest

// Making says how a job is to write the layouts of a draft's segment, where that is not simply from its files.
type Making struct {
	// From are segments of the latest version whose rows are read from their layouts. They stand for so many of the first Files.
	From      []Segment `json:"from,omitempty"`
	FromFiles int       `json:"from_files,omitempty"`
	// Added marks a segment of REFRESH or INSERT, whose size the user did not choose.
	Added bool `json:"added,omitempty"`
	// OtherRows counts the rows of the segments that stay, and Grain is the calendar unit of the largest one's slices.
	OtherRows int64  `json:"other_rows,omitempty"`
	Grain     string `json:"grain,omitempty"`
}
