package catalog_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

func named(name string) manifest.Name { return manifest.Name{Schema: "public", Name: name} }

// wantDatasets polls, and compares with names and versions such as "trips 2".
func wantDatasets(t *testing.T, c *catalog.Catalog, want ...string) {
	t.Helper()
	must.Succeed(c.Poll(t.Context()))
	var got []string
	for _, m := range c.List() {
		got = append(got, fmt.Sprint(m.Name.Name, " ", m.Version))
	}
	if !slices.Equal(got, want) || len(c.Unreadable()) > 0 {
		t.Errorf("the datasets are %q and %v, want %q", got, c.Unreadable(), want)
	}
}

func TestPollFindsEveryKindOfChange(t *testing.T) {
	a, s := open(t)
	b := must.Value(catalog.Open(t.Context(), s))
	commitNext(t, a, trips)
	m := commitNext(t, a, trips)
	wantDatasets(t, b, "trips 2")
	must.Succeed(a.Rename(t.Context(), m, named("rides")))
	wantDatasets(t, b, "rides 1")

	// This writer dies between its notice and its commit.
	commitNext(t, a, named("rides"))
	if catalog.Commit(t.Context(), &failing{s, 0}, must.Value(a.Draft(named("rides")))) == nil {
		t.Fatal("the commit went through")
	}
	wantDatasets(t, b, "rides 2")
	generation := b.Generation()
	if wantDatasets(t, b, "rides 2"); b.Generation() != generation {
		t.Error("a poll that found nothing counts as a change")
	}
	must.Succeed(a.Drop(t.Context(), named("rides")))
	wantDatasets(t, b)
}

func TestAPollDoesNotLetAStatementCommitOverWhatItHasNotSeen(t *testing.T) {
	a, s := open(t)
	b := must.Value(catalog.Open(t.Context(), s))
	must.Succeed(b.Refresh(t.Context(), trips))
	commitNext(t, a, trips)
	wantDatasets(t, b, "trips 1")
	if err := b.Commit(t.Context(), must.Value(b.Draft(trips))); !errs.Has(err, errs.SerializationFailure) {
		t.Errorf("got %v", err)
	}
}

// interrupted is a store that lets something happen ahead of one of its commits.
type interrupted struct {
	store.Store
	commits int
	happen  func()
}

func (s *interrupted) PutIfAbsent(ctx context.Context, key string, data []byte) error {
	if s.commits--; s.commits == -1 {
		s.happen()
	}
	return s.Store.PutIfAbsent(ctx, key, data)
}

func TestARenameThatLosesARaceIsVoid(t *testing.T) {
	for want, rival := range map[string]func(*catalog.Catalog){
		"":        func(b *catalog.Catalog) { must.Succeed(b.Drop(t.Context(), trips)) },
		"trips 2": func(b *catalog.Catalog) { commitNext(t, b, trips) },
		"tours 1": func(b *catalog.Catalog) {
			must.Succeed(b.Rename(t.Context(), must.Value(b.Get(trips)), named("tours")))
		},
	} {
		for commits := range 2 {
			b, s := open(t)
			m, watcher := commitNext(t, b, trips), must.Value(catalog.Open(t.Context(), s))
			a := must.Value(catalog.Open(t.Context(), &interrupted{s, commits, func() { must.Succeed(watcher.Poll(t.Context())); rival(b) }}))
			if err := a.Rename(t.Context(), m, named("rides")); !errs.Has(err, errs.SerializationFailure) {
				t.Errorf("against %q, the rename gave %v", want, err)
			}
			for _, c := range []*catalog.Catalog{a, b, watcher, must.Value(catalog.Open(t.Context(), s))} {
				wantDatasets(t, c, strings.FieldsFunc(want, func(rune) bool { return false })...)
			}
		}
	}
}

func TestOnS3APollIsOneRequestAndAnOutageIsNotDamage(t *testing.T) {
	bucket := testenv.S3(t)
	t.Setenv("AWS_MAX_ATTEMPTS", "2")
	s := must.Value(store.Open(t.Context(), bucket.URL))
	a, b := must.Value(catalog.Open(t.Context(), s)), must.Value(catalog.Open(t.Context(), s))
	for range 20 {
		commitNext(t, a, trips)
	}
	for _, want := range []int64{2, 1} {
		var meter files.Meter
		must.Succeed(b.Poll(files.WithMeter(t.Context(), &meter)))
		if got := meter.Traffic(); got.Requests != want || got.BytesRead > 1500 {
			t.Errorf("a poll took %+v", got)
		}
	}

	commitNext(t, a, trips)
	for _, fault := range []services.Fault{services.SlowDown, services.Deny, services.CutBody} {
		bucket.SetRule(func(r *http.Request) services.Fault {
			if strings.HasSuffix(r.URL.Path, ".json") {
				return fault
			}
			return services.Pass
		})
		pollErr := b.Poll(t.Context())
		_, openErr := catalog.Open(t.Context(), s)
		if pollErr == nil || openErr == nil || b.Refresh(t.Context(), trips) == nil || must.Value(b.Get(trips)).Version != 20 {
			t.Errorf("fault %d gave %v and %v", fault, pollErr, openErr)
		}
	}
	bucket.SetRule(nil)
	wantDatasets(t, b, "trips 21")
}
