package catalog

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
)

// envelope is a manifest's file. Every later format must keep the member "format".
type envelope struct {
	Format int `json:"format"`
	// Checksum covers the bytes of Manifest exactly as they stand in the file.
	Checksum uint32          `json:"crc32c"`
	Manifest json.RawMessage `json:"manifest"`
}

func encode(s store.Store, m *manifest.Manifest) ([]byte, error) {
	if m.Format != manifest.Format || m.Version < 1 || m.ID == "" || m.Commit == "" {
		return nil, errs.New(errs.Internal, "the manifest of dataset %q lacks its format, version, id or commit", m.Name.Name)
	}
	body, err := json.Marshal(relocated(m, func(path string) string {
		return strings.TrimPrefix(path, strings.TrimSuffix(s.Locate(""), "/")+"/")
	}))
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, `{"format":%d,"crc32c":%d,"manifest":%s}`+"\n", m.Format, store.Checksum(body), body), nil
}

func read(ctx context.Context, s store.Store, key string) (*manifest.Manifest, error) {
	data, err := s.Get(ctx, key)
	if err != nil {
		return nil, err
	}
	damaged := func(why any) error {
		return errs.New(errs.DataCorrupted, "manifest %q is damaged: %v", s.Locate(key), why).
			WithHint("Restore the file, or make the dataset again with CREATE OR REPLACE DATASET or STRUCTURE DATASET … FROM.")
	}

	// Unmarshal fills what it can, so a newer format is recognised even if other members have changed type.
	var file envelope
	err = json.Unmarshal(data, &file)
	switch {
	case file.Format > manifest.Format:
		return nil, errs.New(errs.FeatureNotSupported, "manifest %q has format %d, but this Weft reads formats up to %d",
			s.Locate(key), file.Format, manifest.Format).WithHint("Upgrade Weft.")
	case err != nil:
		return nil, damaged(err)
	case file.Checksum != store.Checksum(file.Manifest):
		return nil, damaged("its checksum is wrong")
	}
	var m manifest.Manifest
	if err := json.Unmarshal(file.Manifest, &m); err != nil {
		return nil, damaged(err)
	}
	if m.Format != file.Format {
		return nil, damaged("it states two formats")
	}
	if manifestKey(&m) != key {
		return nil, damaged(fmt.Sprintf("it holds version %d of dataset %q", m.Version, m.Name))
	}
	return relocated(&m, s.Locate), nil
}

// relocated changes the paths of an owned source, which are stored as keys so that the store can be moved.
func relocated(m *manifest.Manifest, move func(string) string) *manifest.Manifest {
	if !m.Source.Owned() {
		return m
	}
	moved := *m
	moved.Source.Location, moved.Segments = move(m.Source.Location), slices.Clone(m.Segments)
	for i := range moved.Segments {
		files := slices.Clone(moved.Segments[i].Files)
		for f := range files {
			files[f].Path = move(files[f].Path)
		}
		moved.Segments[i].Files = files
	}
	return &moved
}
