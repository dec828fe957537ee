// Package version names this build, from what the go command has recorded in the program.
package version

import "runtime/debug"

// Unknown is the version of a build that records none, as one by go run.
const Unknown = "devel"

// Weft is the module's version: a tag, or a pseudo-version between tags.
func Weft() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return Unknown
}

// Commit is the revision of the checkout that was built, or "" if that is not recorded.
func Commit() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return setting.Value
			}
		}
	}
	return ""
}
