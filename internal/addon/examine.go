package addon

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtypes"
)

var functionName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,62}$`)

// examine loads the extensions into a database of their own to learn what they add, and refuses names that clash.
func (s *Set) examine(extensions []string, reserved func(string) bool) error {
	return duck.WithConn(map[string]string{allowUnsigned: "true", "threads": "1"}, func(conn *duck.Conn) error {
		return s.examineOn(conn, extensions, reserved)
	})
}

func (s *Set) examineOn(conn *duck.Conn, extensions []string, reserved func(string) bool) error {
	known, err := countOverloads(conn)
	if err != nil {
		return err
	}
	for _, path := range extensions {
		if known, err = s.addExtension(conn, path, known); err != nil {
			return cannotLoad(path, err)
		}
	}
	// DuckDB's parser takes these for syntax.
	words, err := conn.All(context.Background(), "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category <> 'unreserved' UNION ALL VALUES ('if'), ('ifnull')")
	if err != nil {
		return err
	}
	for _, word := range words {
		known[word[0].(string)]++
	}
	return s.addPlugins(func(name string) bool {
		return known[name] > 0 || isPostgreSQLs(name) || reserved != nil && reserved(name)
	})
}

func countOverloads(conn *duck.Conn) (map[string]int64, error) {
	rows, err := conn.All(context.Background(), "SELECT lower(function_name), count(*) FROM duckdb_functions() GROUP BY 1")
	counts := map[string]int64{}
	for _, row := range rows {
		counts[row[0].(string)] = row[1].(int64)
	}
	return counts, err
}

func (s *Set) addExtension(conn *duck.Conn, path string, before map[string]int64) (after map[string]int64, err error) {
	e, err := load(conn, path)
	if err != nil {
		return nil, err
	}
	provided := manifest.Plugin{Name: e.Name, Version: e.Version, Extension: true}
	if s.find(provided) != nil {
		return nil, errors.New("one of that name is loaded already")
	}
	after, err = countOverloads(conn)
	for name, count := range after {
		if count > before[name] {
			provided.Functions = append(provided.Functions, name)
		}
	}
	slices.Sort(provided.Functions)
	s.Extensions, s.Provided = append(s.Extensions, e), append(s.Provided, provided)
	return after, err
}

func isPostgreSQLs(name string) bool {
	_, isType := pgtypes.Named(name)
	scanned, err := pg.Scan(name)
	return err != nil || scanned.GetTokens()[0].GetKeywordKind() > pg.KeywordKind_UNRESERVED_KEYWORD ||
		isType || len(builtin.Named(name)) > 0 || strings.HasPrefix(name, "pg_") || strings.HasPrefix(name, "weft_")
}

func (s *Set) addPlugins(isBuiltIn func(string) bool) error {
	if _, err := s.functions(); err != nil {
		return err
	}
	for _, p := range s.Plugins {
		provided := manifest.Plugin{Name: p.Name, Version: p.Version}
		for i, f := range p.Functions {
			var problem string
			switch other := s.Provider(f.Name); {
			case !functionName.MatchString(f.Name):
				problem = "a name is a lower-case letter, then up to 62 of those, digits or underscores"
			case other != nil:
				problem = other.String() + " has one of that name"
			case isBuiltIn(f.Name):
				problem = "that name is built in or reserved"
			case slices.ContainsFunc(p.Functions[:i], f.SharesMethod):
				problem = "it has two of that name with as many parameters"
			default:
				provided.Functions = append(provided.Functions, f.Name)
				continue
			}
			return errs.New(errs.ReservedName, "%s cannot add the function %q: %s", provided, f.Name, problem)
		}
		slices.Sort(provided.Functions)
		provided.Functions = slices.Compact(provided.Functions)
		s.Provided = append(s.Provided, provided)
	}
	return nil
}
