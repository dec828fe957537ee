package types

import "strings"

// Spaces are the characters that may surround the text of a value.
const Spaces = " \t\n\r\v\f"

// ParseBool reads the value of a setting or an option that is on or off.
func ParseBool(text string) (value, ok bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "t", "on", "yes", "y", "1":
		return true, true
	case "false", "f", "off", "no", "n", "0":
		return false, true
	}
	return false, false
}
