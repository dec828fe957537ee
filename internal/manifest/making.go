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

// IsAdded reports whether a draft's segment is one of REFRESH or INSERT.
func (s *Segment) IsAdded() bool { return s.Making != nil && s.Making.Added }

// FreshFiles are those of a draft's segment whose rows are not taken from layouts.
func (s *Segment) FreshFiles() []SourceFile {
	if s.Making == nil {
		return s.Files
	}
	return s.Files[s.Making.FromFiles:]
}

// LacksLayouts reports whether a job is to write the layouts of one of a draft's segments.
func (m *Manifest) LacksLayouts(s *Segment) bool { return m.Structure != nil && len(s.Layouts) == 0 }

// IsUnbuilt reports whether one of a draft's segments lacks its layouts or an index.
func (m *Manifest) IsUnbuilt(s *Segment) bool {
	return m.LacksLayouts(s) || len(s.Indexes) < len(m.Indexes)
}

// FilesToRead lists the files of the source that a draft's job reads.
func (m *Manifest) FilesToRead() (files []SourceFile) {
	for i := range m.Segments {
		if s := &m.Segments[i]; m.IsUnbuilt(s) && len(s.Layouts) == 0 {
			files = append(files, s.FreshFiles()...)
		}
	}
	return files
}
