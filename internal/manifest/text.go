package manifest

// Text is how one CSV or JSON file is written. It is settled when the file is registered, so that no read guesses.
type Text struct {
	// Compression is empty for none.
	Compression string `json:"compression,omitempty"`
	Encoding    string `json:"encoding,omitempty"`
	// Framing is how a JSON file's objects follow each other: "lines", "values" or "array". It is empty for CSV.
	Framing string `json:"framing,omitempty"`

	Delimiter string `json:"delimiter,omitempty"`
	// Quote is empty if no field is quoted, and Escape if a quote is written twice.
	Quote   string `json:"quote,omitempty"`
	Escape  string `json:"escape,omitempty"`
	Comment string `json:"comment,omitempty"`
	// Nulls stand for NULL in place of the empty field. With QuotedText, they do not if they are in quotes.
	Nulls      []string `json:"nulls,omitempty"`
	QuotedText bool     `json:"quoted_text,omitempty"`
	// Thousands is the only mark between groups of digits, if it is set.
	Thousands string `json:"thousands,omitempty"`
	// DateFormats are strptime patterns, which are tried before the usual spellings.
	DateFormats []string `json:"date_formats,omitempty"`

	// Columns are in the order of a CSV file's fields.
	Columns []TextColumn `json:"columns,omitempty"`
}

// TextColumn is what the values of one column of one file are like.
type TextColumn struct {
	Name string `json:"name,omitempty"`
	// Traits are the bits that package textfile defines. With Whole and Scale, the most digits before and after the
	// decimal mark, they let the column be typed again when more files come.
	Traits uint32 `json:"traits,omitempty"`
	Whole  int    `json:"whole,omitempty"`
	Scale  int    `json:"scale,omitempty"`
	// Spelling is "comma" for decimal commas, or the order of a date's parts: "dmy", "mdy" or "ymd".
	Spelling string `json:"spelling,omitempty"`
	// NotNull says that no field stands for NULL.
	NotNull bool `json:"not_null,omitempty"`
	// Members are those of JSON objects, and Element is that of arrays.
	Members []TextColumn `json:"members,omitempty"`
	Element *TextColumn  `json:"element,omitempty"`
}
