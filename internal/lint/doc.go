// Package lint holds the rules about the repository that no linter knows.
package lint
